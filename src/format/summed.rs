//! The frame of a checkpoint: a line that names the work, the contents, and a CRC-32 of both.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use byteorder::{LE, ReadBytesExt, WriteBytesExt};

const BUFFER_BYTES: usize = 1 << 16;

pub(crate) struct Summing<W>(W, crc32fast::Hasher);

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

pub(crate) fn write<W: Write>(
    file: W,
    heading: &str,
    contents: impl FnOnce(&mut BufWriter<Summing<W>>) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, Summing(file, Default::default()));
    writeln!(out, "{heading}")?;
    contents(&mut out)?;
    let Summing(mut file, sum) = out.into_inner().map_err(io::IntoInnerError::into_error)?;
    file.write_u32::<LE>(sum.finalize())?;
    file.flush()
}

/// Checks the whole file, and gives it at the start of its contents.
pub(crate) fn open(path: &Path, heading: &str) -> io::Result<BufReader<File>> {
    let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
    let length = file.get_ref().metadata()?.len().saturating_sub(4);
    let mut summing = Summing(io::sink(), Default::default());
    io::copy(&mut file.by_ref().take(length), &mut summing)?;
    if file.read_u32::<LE>()? != summing.1.finalize() {
        return Err(io::Error::other("it fails its checksum"));
    }
    file.rewind()?;
    let mut line = String::new();
    file.read_line(&mut line)?;
    if line.trim_end() != heading {
        return Err(io::Error::other("it belongs to other work"));
    }
    Ok(file)
}
