//! The bytes of a proof file, in memory or on disk.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;

use antitb_support::files::{Readable, file_system};

use crate::ProofError;

/// A smaller file is read at once, so that a folder of many holds no descriptors.
const LEAST_ON_DISK: u64 = 1 << 20;
/// A file is read from end to end in pieces of this size.
const PIECE_BYTES: u64 = 1 << 20;
/// A frame that unpacks to more is refused.
const MAX_UNPACKED_BYTES: u64 = 1 << 26;

pub(crate) struct ByteSource {
    /// What messages call it: its path, if it has one.
    pub(crate) name: String,
    pub(crate) length: u64,
    store: Backing,
}

enum Backing {
    Memory(Cow<'static, [u8]>),
    /// It is not mapped, for then another program that cuts it short would crash this one.
    Disk(AssertUnwindSafe<Arc<dyn Readable>>),
}

impl ByteSource {
    pub(crate) fn of_bytes(name: &str, bytes: Cow<'static, [u8]>) -> ByteSource {
        ByteSource { name: name.into(), length: bytes.len() as u64, store: Backing::Memory(bytes) }
    }

    pub(crate) fn open(path: &Path) -> Result<ByteSource, ProofError> {
        let file = file_system().open(path).map_err(|cause| ProofError::io("read", path, cause))?;
        ByteSource::of_readable(&path.display().to_string(), file)
    }

    pub(crate) fn of_file(name: &str, file: File) -> Result<ByteSource, ProofError> {
        ByteSource::of_readable(name, Arc::new(file))
    }

    fn of_readable(name: &str, file: Arc<dyn Readable>) -> Result<ByteSource, ProofError> {
        let length = file.length().map_err(|cause| ProofError::io("read", name.as_ref(), cause))?;
        let store = Backing::Disk(AssertUnwindSafe(file));
        let source = ByteSource { name: name.into(), length, store };
        if length >= LEAST_ON_DISK {
            return Ok(source);
        }
        Ok(ByteSource::of_bytes(name, source.read(0..length)?.into_owned().into()))
    }

    /// Refuses a file that does not have the length that its header states.
    pub(crate) fn check_length(&self, stated: u64) -> Result<(), ProofError> {
        if self.length != stated {
            return Err(
                self.damaged(format!("it has {} bytes, and should have {stated}", self.length))
            );
        }
        Ok(())
    }

    /// Reads the moves, which run from `start` to the end of the file, and checks their checksum.
    pub(crate) fn check_moves(&self, start: u64, checksum: u32) -> Result<(), ProofError> {
        let mut sum = crc32fast::Hasher::new();
        for piece in self.pieces(start) {
            sum.update(&piece?);
        }
        if sum.finalize() != checksum {
            return Err(self.damaged("its moves fail their checksum"));
        }
        Ok(())
    }

    pub(crate) fn is_in_memory(&self) -> bool {
        matches!(self.store, Backing::Memory(_))
    }

    pub(crate) fn damaged(&self, reason: impl Into<String>) -> ProofError {
        ProofError::damaged(&self.name, reason)
    }

    #[inline]
    pub(crate) fn read(
        &self,
        Range { start, end }: Range<u64>,
    ) -> Result<Cow<'_, [u8]>, ProofError> {
        if start > end || end > self.length {
            return Err(self.damaged("it points past its own end"));
        }
        let file = match &self.store {
            Backing::Memory(bytes) => return Ok(bytes[start as usize..end as usize].into()),
            Backing::Disk(file) => file,
        };
        let read = || {
            let mut bytes = Vec::new();
            bytes.try_reserve_exact((end - start) as usize)?;
            bytes.resize((end - start) as usize, 0);
            file.read_at(&mut bytes, start).map(|()| bytes.into())
        };
        read().map_err(|cause| ProofError::io("read", self.name.as_ref(), cause))
    }

    /// The bytes from `start` to the end, a piece at a time.
    pub(crate) fn pieces(
        &self,
        start: u64,
    ) -> impl Iterator<Item = Result<Cow<'_, [u8]>, ProofError>> {
        let starts = (start..self.length).step_by(PIECE_BYTES as usize);
        starts.map(|start| self.read(start..self.length.min(start + PIECE_BYTES)))
    }

    /// Reads a block, which is some bytes followed by their checksum. `what` names it in an error.
    #[inline]
    pub(crate) fn block(&self, place: Range<u64>, what: &str) -> Result<Cow<'_, [u8]>, ProofError> {
        let bytes = self.read(place)?;
        let length = match bytes.split_last_chunk() {
            Some((body, &sum)) if crc32fast::hash(body) == u32::from_le_bytes(sum) => body.len(),
            _ => return Err(self.damaged(format!("{what} fails its checksum"))),
        };
        Ok(match bytes {
            Cow::Borrowed(bytes) => bytes[..length].into(),
            Cow::Owned(mut bytes) => {
                bytes.truncate(length);
                bytes.into()
            }
        })
    }

    /// Reads and unpacks a frame, which is a block that zstd has compressed.
    pub(crate) fn frame(&self, place: Range<u64>, what: &str) -> Result<Vec<u8>, ProofError> {
        let (packed, mut bytes) = (self.block(place, what)?, Vec::new());
        let decoder = zstd::Decoder::with_buffer(&*packed);
        match decoder.and_then(|decoder| decoder.take(MAX_UNPACKED_BYTES).read_to_end(&mut bytes)) {
            Ok(length) if (length as u64) < MAX_UNPACKED_BYTES => Ok(bytes),
            _ => Err(self.damaged(format!("{what} cannot be unpacked"))),
        }
    }
}
