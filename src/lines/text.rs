//! Text files as people save them: UTF-8 or UTF-16, with or without a BOM, and with any line end.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;

const CHUNK_BYTES: usize = 1 << 16;
/// Some DOS tools end a file with this character.
const END_OF_FILE_MARK: char = '\x1a';

/// Why a file gives no text.
#[derive(Debug, thiserror::Error)]
pub enum TextError {
    #[error("cannot read {name}: {cause}")]
    Unreadable { name: String, cause: io::Error },
    #[error("{name} is longer than {} MiB", max_bytes >> 20)]
    TooLong { name: String, max_bytes: usize },
    #[error("{name} is not a text file")]
    Binary { name: String },
}

/// One row, without its line end.
#[derive(Debug, PartialEq, Eq)]
pub struct Row {
    /// From 1.
    pub number: u64,
    pub text: String,
    /// The row was longer than the limit, and `text` is only its start.
    pub is_cut: bool,
    /// It had a run of NUL bytes, as no text does.
    pub is_binary: bool,
}

impl Row {
    /// Whether the row is blank or starts with `#`.
    pub fn is_comment(&self) -> bool {
        let text = self.text.trim_start();
        text.starts_with('#') || text.is_empty() && !self.is_cut && !self.is_binary
    }
}

/// The rows of a file, read in constant memory.
pub struct Rows {
    name: String,
    source: BufReader<Box<dyn Read>>,
    max_row_bytes: usize,
    /// A line feed that follows is part of the same line end.
    after_carriage_return: bool,
    /// A terminal would wait for more after each end of input.
    has_ended: bool,
    number: u64,
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

impl Rows {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, max_row_bytes: usize) -> Result<Rows, TextError> {
        if path == Path::new("-") {
            return Ok(Rows::new("standard input".into(), io::stdin(), max_row_bytes));
        }
        let name = path.display().to_string();
        match File::open(path) {
            Ok(file) => Ok(Rows::new(name, file, max_row_bytes)),
            Err(cause) => Err(TextError::Unreadable { name, cause }),
        }
    }

    fn new(name: String, source: impl Read + 'static, max_row_bytes: usize) -> Rows {
        let decoded: Box<dyn Read> = Box::new(DecodeReaderBytes::new(source));
        let source = BufReader::with_capacity(CHUNK_BYTES, decoded);
        Rows {
            name,
            source,
            max_row_bytes,
            after_carriage_return: false,
            has_ended: false,
            number: 0,
        }
    }

    /// Whether the next row can be had without waiting for the source.
    pub fn has_row_ready(&self) -> bool {
        let mut waiting = self.source.buffer().iter().filter(|&&byte| byte != 0).peekable();
        waiting.next_if(|&&byte| self.after_carriage_return && byte == b'\n');
        waiting.any(is_line_end)
    }

    /// Skips NUL bytes. What is left of UTF-16 without a BOM is then its ASCII.
    fn next_row(&mut self) -> io::Result<Option<Row>> {
        let (mut bytes, mut is_cut, mut is_binary) = (Vec::new(), false, false);
        while !self.has_ended {
            let waiting = match self.source.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                waiting => waiting?,
            };
            let (part, end) = match waiting.iter().position(is_line_end) {
                Some(at) => (&waiting[..at], Some(waiting[at])),
                None => (waiting, None),
            };
            is_binary |= part.array_windows().any(|pair| *pair == [0, 0]);
            let mut kept = part.iter().filter(|&&byte| byte != 0);
            bytes.extend(kept.by_ref().take(self.max_row_bytes - bytes.len()));
            is_cut |= kept.next().is_some();
            self.has_ended = waiting.is_empty();
            let used = part.len() + usize::from(end.is_some());
            self.source.consume(used);
            if let Some(end) = end {
                let ends_pair = self.after_carriage_return && end == b'\n' && bytes.is_empty();
                self.after_carriage_return = end == b'\r';
                if !ends_pair {
                    break;
                }
            }
        }
        if self.has_ended && bytes.is_empty() && !is_binary {
            return Ok(None);
        }
        self.number += 1;
        // Files that were joined have a BOM at the start of each part.
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}').trim_end_matches(END_OF_FILE_MARK);
        Ok(Some(Row { number: self.number, text: text.into(), is_cut, is_binary }))
    }
}

impl Iterator for Rows {
    type Item = Result<Row, TextError>;

    fn next(&mut self) -> Option<Self::Item> {
        let row = self.next_row();
        row.map_err(|cause| TextError::Unreadable { name: self.name.clone(), cause }).transpose()
    }
}

/// Reads a whole file, or standard input for `-`, with `\n` after every row.
pub fn read(path: &Path, max_bytes: usize) -> Result<String, TextError> {
    let Rows { name, source, .. } = Rows::open(path, max_bytes)?;
    // No encoding takes more than twice the bytes of UTF-8, so this only cuts what is too long.
    let rows = Rows::new(name.clone(), source.take(4 * max_bytes as u64), max_bytes);
    let mut whole = String::new();
    for row in rows {
        let row = row?;
        if row.is_binary {
            return Err(TextError::Binary { name });
        } else if row.is_cut || whole.len() + row.text.len() > max_bytes {
            return Err(TextError::TooLong { name, max_bytes });
        }
        whole += &row.text;
        whole.push('\n');
    }
    Ok(whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Hands out one byte at a time, as a slow pipe may.
    struct Trickle(std::vec::IntoIter<u8>);

    impl Read for Trickle {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            Ok(self.0.next().map(|byte| buffer[0] = byte).into_iter().count())
        }
    }

    fn rows(source: impl Read + 'static) -> Vec<Row> {
        Rows::new(String::new(), source, 16).map(Result::unwrap).collect()
    }

    #[test]
    fn every_encoding_and_line_end_gives_the_same_rows() {
        for (bom, third) in [("", "two"), ("\u{feff}", "twö 🨀")] {
            let expected = ["one", "", third, "3"];
            for (line_end, last) in [("\n", ""), ("\n", "\n"), ("\r\n", "\r\n"), ("\r", "\x1a")] {
                let text = format!("{bom}{}{last}", expected.join(line_end));
                let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
                let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
                for bytes in [little, big, text.into_bytes()] {
                    let whole = rows(io::Cursor::new(bytes.clone()));
                    assert!(whole.iter().map(|row| &row.text).eq(expected), "{whole:?}");
                    assert_eq!(rows(Trickle(bytes.into_iter())), whole);
                }
            }
        }
    }

    #[test]
    fn a_long_row_is_cut_and_the_next_keeps_its_number() {
        let found = rows(io::repeat(b'x').take(1 << 20).chain(&b"\nnext"[..]));
        assert_eq!(
            found[0],
            Row { number: 1, text: "x".repeat(16), is_cut: true, is_binary: false }
        );
        assert_eq!(
            found[1..],
            [Row { number: 2, text: "next".into(), is_cut: false, is_binary: false }]
        );
    }

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "abc\r\n".repeat(10)).unwrap();
        assert_eq!(read(file.path(), 40).unwrap(), "abc\n".repeat(10));
        assert!(matches!(read(file.path(), 30), Err(TextError::TooLong { .. })));
    }
}
