//! Saved work, from which a run that was stopped or killed goes on.
//!
//! A file is a line that names the work, the state in borsh, and a CRC-32 of both.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use borsh::{BorshDeserialize, BorshSerialize};

use crate::files::NewFile;

const BUFFER_BYTES: usize = 1 << 16;

/// The place where one piece of work is saved.
pub struct Checkpoint {
    path: PathBuf,
    heading: String,
    is_durable: bool,
}

impl Checkpoint {
    /// `heading` names the work and the layout of its state. A file with another is refused.
    pub fn new(path: PathBuf, heading: String) -> Checkpoint {
        Checkpoint { path, heading, is_durable: false }
    }

    /// Waits for the disk at each save, so that the work also outlasts a power cut.
    #[must_use]
    pub fn durable(self) -> Checkpoint {
        Checkpoint { is_durable: true, ..self }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file, or leaves it as it was.
    pub fn save(&self, state: &impl BorshSerialize) -> io::Result<()> {
        let summing = Summing(NewFile::replacing(&self.path)?, Default::default());
        // The sum is many times faster over a buffer than field by field.
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, summing);
        writeln!(out, "{}", self.heading)?;
        state.serialize(&mut out)?;
        let Summing(mut file, sum) = out.into_inner().map_err(io::IntoInnerError::into_error)?;
        sum.finalize().serialize(&mut file)?;
        if self.is_durable { file.finish_durably() } else { file.finish() }
    }

    /// The saved state.
    pub fn load<T: BorshDeserialize>(&self) -> io::Result<T> {
        T::deserialize_reader(&mut self.open()?)
    }

    /// The bytes of the saved state. The whole file is checked first, so that no damaged length is
    /// believed.
    pub fn open(&self) -> io::Result<BufReader<File>> {
        let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(&self.path)?);
        let length = file.get_ref().metadata()?.len().saturating_sub(size_of::<u32>() as u64);
        let mut summing = Summing(io::sink(), Default::default());
        io::copy(&mut file.by_ref().take(length), &mut summing)?;
        if u32::deserialize_reader(&mut file)? != summing.1.finalize() {
            return Err(io::Error::other("it fails its checksum"));
        }
        file.rewind()?;
        let mut line = String::new();
        file.read_line(&mut line)?;
        if line.trim_end() != self.heading {
            return Err(io::Error::other("it belongs to other work"));
        }
        Ok(file)
    }

    /// Removes the file, if there is one.
    pub fn remove(&self) {
        let _ = fs::remove_file(&self.path);
    }
}

struct Summing<W>(W, crc32fast::Hasher);

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Lets a type be saved: as its fields, or as another type through a conversion each way.
///
/// A conversion serves for the game's own types, which must not show borsh to the library's users.
#[macro_export]
macro_rules! stored_as {
    ($type:ty, |$value:ident| $stored:expr, |$parts:pat_param| $restored:expr) => {
        impl borsh::BorshSerialize for $type {
            fn serialize<W: std::io::Write>(&self, out: &mut W) -> std::io::Result<()> {
                let $value = self;
                borsh::BorshSerialize::serialize(&$stored, out)
            }
        }

        impl borsh::BorshDeserialize for $type {
            fn deserialize_reader<R: std::io::Read>(file: &mut R) -> std::io::Result<Self> {
                let $parts = borsh::BorshDeserialize::deserialize_reader(file)?;
                Ok($restored)
            }
        }
    };
    ($type:ident { $($field:ident),+ }) => {
        $crate::stored_as!($type, |value| ($(&value.$field),+), |($($field),+)| $type { $($field),+ });
    };
}
