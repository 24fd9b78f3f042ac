//! Recognises the files that may have taken days to make.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// More than the header of a proof.
pub(super) const FIRST_BYTES: u64 = 64;
/// Ours, and Syzygy's under each rule set.
const TABLE_EXTENSIONS: [&str; 7] = ["wdl", "dtz", "dtw", "gtbw", "gtbz", "stbw", "stbz"];
const COMPRESSED_EXTENSIONS: [&str; 4] = ["bz2", "gz", "xz", "zst"];

/// A file that no other kind of output may replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Valuable {
    /// One of a table's files.
    Table,
    /// A proof of ours, or one of Watkins's that is named as ours are.
    Proof,
    /// One of Watkins's under its usual name, such as `e3wins.rev4`.
    WatkinsTree,
    /// A book that a search has written.
    Book,
}

impl Valuable {
    /// What lies at a path. The name counts too, so that a damaged file is still known.
    pub fn at(path: &Path) -> io::Result<Option<Valuable>> {
        let start = first_bytes(path)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let extensions = name.split('.').skip(1);
        let extension =
            extensions.filter(|end| !COMPRESSED_EXTENSIONS.contains(end)).last().unwrap_or("");
        // An editor may have put a byte order mark in front of a book.
        let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start);
        Ok(match start.strip_prefix(b"antitb") {
            Some(rest) if rest.starts_with(b" book ") => Some(Valuable::Book),
            Some([b'P', b'F', ..]) => Some(Valuable::Proof),
            // The high byte of a table's version, which no text has.
            Some([_, 0, ..]) => Some(Valuable::Table),
            _ if start.is_empty() => None,
            _ if extension == "proof" => Some(Valuable::Proof),
            _ if extension.trim_end_matches(|c: char| c.is_ascii_digit()) == "rev" => {
                Some(Valuable::WatkinsTree)
            }
            _ => TABLE_EXTENSIONS.contains(&extension).then_some(Valuable::Table),
        })
    }
}

impl fmt::Display for Valuable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Valuable::Table => "a table",
            Valuable::Proof => "a proof",
            Valuable::Book => "a book",
            Valuable::WatkinsTree => "a proof in Watkins's format",
        })
    }
}

/// There are none unless the path leads to a regular file.
pub(super) fn first_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if path.is_file() {
        File::open(path)?.take(FIRST_BYTES).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
