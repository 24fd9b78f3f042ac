//! Text files as people save them: UTF-8 or UTF-16, with or without a BOM, and with any line end.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{Failure, units};

const CHUNK_BYTES: usize = 1 << 16;
/// Some DOS tools end a file with this character.
const END_OF_FILE_MARK: char = '\x1a';

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
}

impl Encoding {
    /// Without a BOM, UTF-16 shows by the zero byte of its first character.
    fn detect(start: &[u8]) -> Encoding {
        match start {
            [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => Encoding::Utf16(u16::from_le_bytes),
            [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => Encoding::Utf16(u16::from_be_bytes),
            _ => Encoding::Utf8,
        }
    }
}

/// One row, without its line end.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Row {
    /// From 1.
    pub(super) number: u64,
    pub(super) text: String,
    /// The row was longer than the limit, and `text` is only its start.
    pub(super) is_cut: bool,
}

impl Row {
    /// Whether the row is blank or starts with `#`.
    pub(super) fn is_comment(&self) -> bool {
        let text = self.text.trim_start();
        text.starts_with('#') || text.is_empty() && !self.is_cut
    }
}

/// The rows of a file, read in constant memory.
pub(super) struct Rows {
    name: String,
    source: Box<dyn Read>,
    max_row_bytes: usize,
    encoding: Option<Encoding>,
    /// Bytes that await the rest of their character.
    undecoded: Vec<u8>,
    /// UTF-8, of which the first `consumed` bytes have been handed out.
    decoded: Vec<u8>,
    consumed: usize,
    after_carriage_return: bool,
    number: u64,
}

impl Rows {
    /// Opens a file, or standard input for `-`.
    pub(super) fn open(path: &Path, max_row_bytes: usize) -> Result<Rows, Failure> {
        if path == Path::new("-") {
            return Ok(Rows::new("standard input".into(), Box::new(io::stdin()), max_row_bytes));
        }
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| unreadable(&name, &error))?;
        Ok(Rows::new(name, Box::new(file), max_row_bytes))
    }

    fn new(name: String, source: Box<dyn Read>, max_row_bytes: usize) -> Rows {
        Rows {
            name,
            source,
            max_row_bytes,
            encoding: None,
            undecoded: Vec::new(),
            decoded: Vec::new(),
            consumed: 0,
            after_carriage_return: false,
            number: 0,
        }
    }

    /// Whether the next row can be had without waiting for the source.
    pub(super) fn has_row_ready(&self) -> bool {
        self.decoded[self.consumed..].contains(&b'\n')
    }

    fn next_row(&mut self) -> io::Result<Option<Row>> {
        let (mut bytes, mut is_cut) = (Vec::new(), false);
        loop {
            let waiting = &self.decoded[self.consumed..];
            let end = waiting.iter().position(|&byte| byte == b'\n');
            let part = &waiting[..end.unwrap_or(waiting.len())];
            let room = self.max_row_bytes - bytes.len();
            is_cut |= part.len() > room;
            bytes.extend_from_slice(&part[..part.len().min(room)]);
            self.consumed += part.len() + usize::from(end.is_some());
            if end.is_some() {
                break;
            }
            if !self.refill()? {
                if bytes.is_empty() {
                    return Ok(None);
                }
                break;
            }
        }
        self.number += 1;
        // Files that were joined have a BOM at the start of each part.
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}').trim_end_matches(END_OF_FILE_MARK);
        Ok(Some(Row { number: self.number, text: text.into(), is_cut }))
    }

    /// Replaces `decoded` with what the source has next. False at the end.
    fn refill(&mut self) -> io::Result<bool> {
        let kept = self.undecoded.len();
        self.undecoded.resize(kept + CHUNK_BYTES, 0);
        let read = loop {
            match self.source.read(&mut self.undecoded[kept..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => break result?,
            }
        };
        self.undecoded.truncate(kept + read);
        let is_last = read == 0;
        if is_last {
            // A terminal would wait for more after each end of input.
            self.source = Box::new(io::empty());
        }
        self.decoded.clear();
        self.consumed = 0;
        if self.encoding.is_some() || self.undecoded.len() >= 2 || is_last {
            self.decode(is_last);
            self.unify_line_ends();
        }
        Ok(!is_last || !self.decoded.is_empty())
    }

    fn decode(&mut self, is_last: bool) {
        let encoding = *self.encoding.get_or_insert_with(|| Encoding::detect(&self.undecoded));
        let Encoding::Utf16(unit_of) = encoding else {
            return std::mem::swap(&mut self.decoded, &mut self.undecoded);
        };
        let mut units: Vec<u16> =
            self.undecoded.as_chunks().0.iter().map(|&u| unit_of(u)).collect();
        units.pop_if(|unit| !is_last && (0xd800..0xdc00).contains(unit));
        self.undecoded.drain(..2 * units.len());
        self.decoded = String::from_utf16_lossy(&units).into_bytes();
    }

    fn unify_line_ends(&mut self) {
        self.decoded.retain_mut(|byte| {
            let ends_pair = self.after_carriage_return && *byte == b'\n';
            self.after_carriage_return = *byte == b'\r';
            if self.after_carriage_return {
                *byte = b'\n';
            }
            !ends_pair
        });
    }
}

impl Iterator for Rows {
    type Item = Result<Row, Failure>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_row().map_err(|error| unreadable(&self.name, &error)).transpose()
    }
}

fn unreadable(name: &str, error: &io::Error) -> Failure {
    Failure::usage(format_args!("cannot read {name}: {error}"))
}

/// Reads a whole file, or standard input for `-`, with `\n` after every row.
pub(super) fn read(path: &Path, max_bytes: usize) -> Result<String, Failure> {
    let mut rows = Rows::open(path, max_bytes)?;
    // No encoding takes more than twice the bytes of UTF-8, so this only cuts what is too long.
    rows.source = Box::new(rows.source.take(4 * max_bytes as u64));
    let mut whole = String::new();
    while let Some(row) = rows.next().transpose()? {
        if row.is_cut || whole.len() + row.text.len() > max_bytes {
            let limit = units::size(max_bytes as u64);
            return Err(Failure::usage(format_args!("{} is longer than {limit}", rows.name)));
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
        Rows::new(String::new(), Box::new(source), 16).map(Result::unwrap).collect()
    }

    #[test]
    fn every_encoding_and_line_end_gives_the_same_rows() {
        let expected = ["one", "", "twö 🨀", "3"];
        for bom in ["", "\u{feff}"] {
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
        assert_eq!(found[0], Row { number: 1, text: "x".repeat(16), is_cut: true });
        assert_eq!(found[1..], [Row { number: 2, text: "next".into(), is_cut: false }]);
    }

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "abc\r\n".repeat(10)).unwrap();
        assert_eq!(read(file.path(), 40).unwrap(), "abc\n".repeat(10));
        assert!(read(file.path(), 30).unwrap_err().message.contains("longer than 30 B"));
    }
}
