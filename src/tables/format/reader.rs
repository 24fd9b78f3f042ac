//! One table file. No shard is used before it has passed its checksum.
//!
//! The checksum of a shard starts from that of the header, so it also fails if another table has
//! taken the file's name since the header was read.

use std::borrow::Cow;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use antitb_rules::Color;
use bitvec::boxed::BitBox;
use bitvec::vec::BitVec;

use super::copies::{CopiedFile, RUN, Run};
use super::directory::{self, COUNTS_BYTES, ENTRY_BYTES, entries, has_index, place_and_checksum};
use super::header::{Header, shard_checksum};
use super::partition::Sorter;
use super::shard::Shard;
use super::spot::{Spot, shard_count, shard_number};
use super::storage::{Contents, Mapping, Source, Storage};
use super::summary::Summary;
use crate::error::{Error, TableFile};
use crate::index::{Key, Order};
use crate::kind::Kind;

/// So many entries of the directory are read at once when all are checked.
const ENTRIES_AT_ONCE: usize = 4096;

/// An open file of a table.
pub struct Reader {
    order: Order,
    source: Source,
    /// Where the index, the directory and the shards start, and where the file ends.
    index: usize,
    directory: usize,
    shards: usize,
    length: u64,
    /// The shards of a mapped file that have passed their checksums. A file with an index has too
    /// many numbers for that, so there each shard is checked whenever it is used.
    checked: BitBox<AtomicUsize>,
    has_failed: AtomicBool,
    checksum: u32,
    digest: u64,
    kind: Kind,
    file: Arc<TableFile>,
}

#[cold]
fn unreadable(file: &Arc<TableFile>, cause: io::Error) -> Error {
    match cause.kind() {
        ErrorKind::NotFound => Error::Missing(file.clone()),
        ErrorKind::IsADirectory => file.damaged("it is not a regular file"),
        ErrorKind::UnexpectedEof => file.damaged("it was cut short while in use"),
        _ => Error::io("read", &file.path, cause),
    }
}

/// The bytes of a file's header, as far as it has them, and its length.
fn read_start(source: &Source) -> io::Result<(Cow<'_, [u8]>, u64)> {
    let contents = source.contents()?;
    let length = contents.length()?;
    let stated = Header::stated_length(&contents.read(0..length.min(Header::length(0) as u64))?);
    Ok((contents.read(0..length.min(stated))?, length))
}

impl Reader {
    /// Checks the header of a file, whose shards are then read without mapping it. It keeps up to
    /// `kept_bytes` of them.
    pub fn open(file: Arc<TableFile>, kind: Kind, kept_bytes: usize) -> Result<Reader, Error> {
        Reader::open_in(&Storage::new(Mapping::Never, kept_bytes), file, kind)
    }

    pub(crate) fn open_in(
        storage: &Storage,
        file: Arc<TableFile>,
        kind: Kind,
    ) -> Result<Reader, Error> {
        let order = Order::of(file.material);
        let source = storage
            .open(&file.path, shard_count(&order))
            .map_err(|cause| unreadable(&file, cause))?;
        let (start, length) = read_start(&source).map_err(|cause| unreadable(&file, cause))?;
        let Header { digest, summary, checksum } = Header::read(&start, length, &file, kind)?;
        let index = Header::length(summary.len());
        let (lengths, checked) = if has_index(&order) {
            let range = index as u64..(index + COUNTS_BYTES) as u64;
            let counts = source.contents().and_then(|contents| contents.read(range));
            (directory::lengths(&counts.map_err(|cause| unreadable(&file, cause))?), 0)
        } else {
            ([0, (ENTRY_BYTES * shard_count(&order)) as u64], shard_count(&order))
        };
        let directory = index as u64 + lengths[0];
        let shards = directory + lengths[1];
        if shards > length {
            return Err(file.damaged("it ends within its directory"));
        }
        Ok(Reader {
            checked: BitVec::repeat(false, checked).into(),
            order,
            source,
            index,
            directory: directory as usize,
            shards: shards as usize,
            length,
            has_failed: AtomicBool::new(false),
            checksum,
            digest,
            kind,
            file,
        })
    }

    /// The order of the table's men.
    #[inline(always)]
    pub fn order(&self) -> &Order {
        &self.order
    }

    /// Where it is, and what it should hold.
    pub fn file(&self) -> &Arc<TableFile> {
        &self.file
    }

    /// The size of the file.
    pub fn bytes(&self) -> u64 {
        self.length
    }

    /// The digest of the table's values.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// The summary of a WDL file, or that of the depths in a DTW file.
    pub fn summary(&self) -> Result<Summary, Error> {
        let (start, length) =
            read_start(&self.source).map_err(|cause| unreadable(&self.file, cause))?;
        let header = Header::read(&start, length, &self.file, self.kind)?;
        if header.checksum != self.checksum {
            return Err(self.fail(self.file.damaged("it was replaced while in use")));
        }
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
    pub(crate) fn repaired(&self, storage: &Storage) -> Option<Reader> {
        if !self.has_failed.load(Relaxed) {
            return None;
        }
        let reader = Reader::open_in(storage, self.file.clone(), self.kind).ok()?;
        reader.check_pair(self).and_then(|()| reader.check_shards()).ok().map(|()| reader)
    }

    /// Checks every shard's checksum.
    pub fn check_shards(&self) -> Result<(), Error> {
        let contents = &self.source.contents().map_err(|cause| unreadable(&self.file, cause))?;
        let index = self.read(contents, self.index as u64..self.directory as u64)?;
        let numbers = directory::listed_numbers(&self.order, &index)
            .ok_or_else(|| self.fail(self.file.damaged("its index is malformed")))?;
        for (numbers, first) in numbers.chunks(ENTRIES_AT_ONCE).zip((0..).step_by(ENTRIES_AT_ONCE))
        {
            let start = entries(first).start;
            let part =
                self.read_directory(contents, start..entries(first + numbers.len() - 1).end)?;
            for (&number, own) in numbers.iter().zip((first..).map(entries)) {
                self.checked_shard(contents, number, &part[own.start - start..own.end - start])?;
            }
        }
        Ok(())
    }

    fn read_directory<'a>(
        &self,
        contents: &Contents<'a>,
        Range { start, end }: Range<usize>,
    ) -> Result<Cow<'a, [u8]>, Error> {
        self.read(contents, (self.directory + start) as u64..(self.directory + end) as u64)
    }

    /// Which entry of the directory a shard has. A probe asks only for shards that store something.
    fn entry(&self, contents: &Contents<'_>, number: usize) -> Result<usize, Error> {
        if !has_index(&self.order) {
            return Ok(number);
        }
        let lacking = || self.fail(self.file.damaged(format!("its index lacks block {number}")));
        let read = |Range { start, end }| {
            let range = self.index as u64 + start..self.index as u64 + end;
            if range.end > self.directory as u64 {
                Err(lacking())
            } else {
                self.read(contents, range)
            }
        };
        let count = ((self.shards - self.directory) / ENTRY_BYTES) as u64;
        let entry = directory::find_entry(number, read)?.filter(|&entry| entry < count);
        entry.map(|entry| entry as usize).ok_or_else(lacking)
    }

    fn read<'a>(&self, contents: &Contents<'a>, range: Range<u64>) -> Result<Cow<'a, [u8]>, Error> {
        contents.read(range).map_err(|cause| self.fail(unreadable(&self.file, cause)))
    }

    fn fail(&self, error: Error) -> Error {
        self.has_failed.store(true, Relaxed);
        if let Source::Copied(file) = &self.source {
            // A sound file may take the name of this one.
            file.close();
        }
        error
    }

    fn checked_shard<'a>(
        &self,
        contents: &Contents<'a>,
        number: usize,
        entries: &[u8],
    ) -> Result<Cow<'a, [u8]>, Error> {
        let (Range { start, end }, checksum) = place_and_checksum(entries);
        let range = self.shards as u64 + start..self.shards as u64 + end;
        if start <= end && range.end <= self.length {
            let shard = self.read(contents, range)?;
            if shard_checksum(self.checksum, number, &shard) == checksum {
                return Ok(shard);
            }
        }
        Err(self.fail(self.file.damaged(format!("block {number} fails its checksum"))))
    }

    #[cold]
    fn load_shard(&self, number: usize) -> Result<Arc<[u8]>, Box<Error>> {
        let contents = self.source.contents().map_err(|cause| unreadable(&self.file, cause))?;
        let entries = self.read_directory(&contents, entries(self.entry(&contents, number)?))?;
        Ok(self.checked_shard(&contents, number, &entries)?.into())
    }

    #[inline(always)]
    fn mapped_shard<'a>(&self, map: &'a [u8], number: usize) -> Result<&'a [u8], Box<Error>> {
        match self.checked.get(number).map(|is_checked| *is_checked) {
            Some(true) => self.shard_in(map, number),
            _ => self.check_mapped_shard(map, number),
        }
    }

    #[cold]
    fn check_mapped_shard<'a>(&self, map: &'a [u8], number: usize) -> Result<&'a [u8], Box<Error>> {
        let contents = &Contents::InMemory(map);
        let entry = self.entry(contents, number)?;
        self.checked_shard(contents, number, &map[self.directory..][entries(entry)])?;
        if number < self.checked.len() {
            self.checked.set_aliased(number, true);
        }
        self.shard_in(map, entry)
    }

    /// The shard of an entry of the directory. Without an index, that is its number.
    #[inline(always)]
    fn shard_in<'a>(&self, map: &'a [u8], number: usize) -> Result<&'a [u8], Box<Error>> {
        let (Range { start, end }, _) = place_and_checksum(&map[self.directory..][entries(number)]);
        map[self.shards..].get(start as usize..end as usize).ok_or_else(|| self.malformed(number))
    }

    /// A shard that is not yet kept for good. If it comes from the cache, `held` keeps it meanwhile.
    #[inline(never)]
    fn copied_shard<'a>(
        &self,
        file: &'a CopiedFile,
        number: usize,
        held: &'a mut Option<Arc<[u8]>>,
    ) -> Result<&'a [u8], Box<Error>> {
        // Where a run is damaged, its sound shards still answer one by one.
        match file.keep_run(number, |first| self.load_run(first)) {
            Some(shard) => Ok(shard),
            None => Ok(held.insert(file.cached_shard(number, || self.load_shard(number))?)),
        }
    }

    /// A file with runs is too small to have an index, so its shards' numbers are their entries.
    #[cold]
    fn load_run(&self, first: usize) -> Option<Run> {
        // A damaged run would be read again for every probe of it.
        let contents = &self.source.contents().ok().filter(|_| !self.has_failed.load(Relaxed))?;
        let numbers = first..shard_count(&self.order).min(first + RUN);
        let offset = entries(first).start;
        let part = self.read_directory(contents, offset..entries(numbers.end - 1).end).ok()?;
        let entry = |number| {
            let Range { start, end } = entries(number);
            place_and_checksum(&part[start - offset..end - offset])
        };
        let (start, end) = (entry(first).0.start, entry(numbers.end - 1).0.end);
        let range = self.shards as u64 + start..self.shards as u64 + end;
        let is_within = start <= end && range.end <= self.length;
        let bytes = is_within.then(|| self.read(contents, range))?.ok()?;
        let mut bounds = [0; RUN + 1];
        for (at, number) in numbers.enumerate() {
            let (place, checksum) = entry(number);
            bounds[at + 1] = place.end.checked_sub(start)?.try_into().ok()?;
            let shard = bytes.get(bounds[at] as usize..bounds[at + 1] as usize)?;
            if shard_checksum(self.checksum, number, shard) != checksum {
                self.has_failed.store(true, Relaxed);
                return None;
            }
        }
        Some(Run { bytes: bytes.into(), bounds })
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
        let mut held = None;
        let bytes = match &self.source {
            Source::Mapped(map) => self.mapped_shard(map, number)?,
            Source::Copied(file) => match file.lasting_shard(number) {
                Some(shard) => shard,
                None => self.copied_shard(file, number, &mut held)?,
            },
        };
        match Shard::new(bytes) {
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
    pub(crate) fn classify(
        &self,
        key: Key,
        turn: Color,
        items: &mut [u32],
        sorter: &mut Sorter,
        found: impl FnMut(u16, &[u32]) -> Option<()>,
    ) -> Result<(), Box<Error>> {
        self.with_shard(
            key,
            turn,
            #[inline(always)]
            |shard| shard.classify(items, sorter, found),
        )
    }
}
