//! One mapped file. Each shard's checksum is checked the first time that it is read.

use std::fs::File;
use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use antitb_rules::Color;
use byteorder::{ByteOrder, LittleEndian};
use memmap2::Mmap;

use super::header::{END_BYTES, ENTRY_BYTES, Header, shard_checksum};
use super::shard::Shard;
use super::spot::shard_count;
use super::{Kind, Spot, Summary, shard_number};
use crate::error::{Error, TableFile};
use crate::index::{Key, Order};

pub struct Reader {
    order: Order,
    map: Mmap,
    /// Where the directory and the shards start.
    directory: usize,
    shards: usize,
    /// One bit for each shard that has passed its checksum.
    checked: Box<[AtomicU64]>,
    has_failed: AtomicBool,
    checksum: u32,
    digest: u64,
    kind: Kind,
    file: Arc<TableFile>,
}

impl Reader {
    /// Maps a file and checks its header. No descriptor stays open.
    pub fn open(file: Arc<TableFile>, kind: Kind) -> Result<Reader, Error> {
        let failed = |cause: std::io::Error| match cause.kind() {
            ErrorKind::NotFound => Error::Missing(file.clone()),
            _ => Error::io("read", &file.path, cause),
        };
        // Opening a named pipe would wait for ever.
        let metadata = file.path.metadata().map_err(failed)?;
        if !metadata.is_file() {
            return Err(file.damaged("it is not a regular file"));
        } else if metadata.len() == 0 {
            return Err(file.damaged("it is empty"));
        }
        let handle = File::open(&file.path).map_err(failed)?;
        // SAFETY: the mapping stays valid unless another program changes the file in place. The
        // generator only ever renames a whole new file over it, and `Tablebase` states the rule.
        let map = unsafe { Mmap::map(&handle) }.map_err(failed)?;
        let Header { digest, summary, checksum } = Header::read(&map, &file, kind)?;
        let order = Order::of(file.material);
        let directory = Header::length(summary.len());
        let shards = directory + ENTRY_BYTES * shard_count(&order);
        if shards > map.len() {
            return Err(file.damaged("it ends within its directory"));
        }
        let checked = (0..shard_count(&order).div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
        Ok(Reader {
            order,
            map,
            directory,
            shards,
            checked,
            has_failed: AtomicBool::new(false),
            checksum,
            digest,
            kind,
            file,
        })
    }

    #[inline(always)]
    pub fn order(&self) -> &Order {
        &self.order
    }

    pub fn file(&self) -> &Arc<TableFile> {
        &self.file
    }

    pub fn bytes(&self) -> u64 {
        self.map.len() as u64
    }

    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// The summary of a WDL file.
    pub fn summary(&self) -> Result<Summary, Error> {
        let header = Header::read(&self.map, &self.file, self.kind)?;
        Summary::read(header.summary, &self.order)
            .ok_or_else(|| self.file.damaged("its summary is malformed"))
    }

    /// Fails unless this file was written with the same values as `other`.
    pub fn check_pair(&self, other: &Reader) -> Result<(), Error> {
        if self.digest == other.digest {
            return Ok(());
        }
        Err(self.file.damaged(format!("it does not belong with {}", other.file.path.display())))
    }

    /// The file as it is now, if a shard of this one has failed its checksum and it is sound again.
    pub(crate) fn repaired(&self) -> Option<Reader> {
        if !self.has_failed.load(Relaxed) {
            return None;
        }
        let reader = Reader::open(self.file.clone(), self.kind).ok()?;
        reader.check_pair(self).and_then(|()| reader.check_shards()).ok().map(|()| reader)
    }

    /// Checks every shard's checksum.
    pub fn check_shards(&self) -> Result<(), Error> {
        (0..shard_count(&self.order))
            .try_for_each(|number| self.check_shard(number).map_err(|error| *error))
    }

    #[inline(always)]
    fn entry(&self, number: usize) -> &[u8] {
        &self.map[self.directory + ENTRY_BYTES * number..][..ENTRY_BYTES]
    }

    #[inline(always)]
    fn shard_bytes(&self, number: usize) -> Option<&[u8]> {
        let end =
            |number| usize::try_from(LittleEndian::read_uint(self.entry(number), END_BYTES)).ok();
        self.map[self.shards..].get(number.checked_sub(1).map_or(Some(0), end)?..end(number)?)
    }

    #[cold]
    fn check_shard(&self, number: usize) -> Result<(), Box<Error>> {
        let expected = LittleEndian::read_u32(&self.entry(number)[END_BYTES..]);
        if self.shard_bytes(number).map(|shard| shard_checksum(self.checksum, number, shard))
            != Some(expected)
        {
            self.has_failed.store(true, Relaxed);
            return Err(self.file.damaged(format!("block {number} fails its checksum")).into());
        }
        self.checked[number / 64].fetch_or(1 << (number % 64), Relaxed);
        Ok(())
    }

    /// Runs `read` on the checked shard of a representative key; `None` means that it is malformed.
    #[inline(always)]
    fn with_shard<T>(
        &self,
        key: Key,
        turn: Color,
        read: impl FnOnce(Shard<'_>) -> Option<T>,
    ) -> Result<T, Box<Error>> {
        let number = shard_number(&self.order, key, turn);
        if self.checked[number / 64].load(Relaxed) >> (number % 64) & 1 == 0 {
            self.check_shard(number)?;
        }
        match self.shard_bytes(number).and_then(Shard::new) {
            Some(shard) => read(shard),
            None => None,
        }
        .ok_or_else(|| self.malformed(number))
    }

    #[cold]
    fn malformed(&self, number: usize) -> Box<Error> {
        self.file.damaged(format!("block {number} is malformed")).into()
    }

    /// What is stored for a position, given any of its keys. `meaning` rejects foreign symbols.
    #[inline(always)]
    pub(crate) fn lookup<T>(
        &self,
        key: Key,
        turn: Color,
        hint: bool,
        meaning: impl FnOnce(u16) -> Option<T>,
    ) -> Result<T, Box<Error>> {
        let key = self.order.representative(key);
        self.with_shard(
            key,
            turn,
            #[inline(always)]
            |shard| meaning(shard.symbol(Spot::new(key, hint))?),
        )
    }

    /// Hands `found` the items by symbol. Their spots lie in the shard of the representative `key`.
    #[inline(always)]
    pub fn classify<T: Copy>(
        &self,
        key: Key,
        turn: Color,
        items: &mut [(Spot, T)],
        found: impl FnMut(u16, &[(Spot, T)]) -> Option<()>,
    ) -> Result<(), Box<Error>> {
        self.with_shard(
            key,
            turn,
            #[inline(always)]
            |shard| shard.classify(items, found),
        )
    }
}
