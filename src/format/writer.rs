//! Writes a file so that its name never shows a part of one.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use byteorder::{LittleEndian, WriteBytesExt};

use super::header::{END_BYTES, ENTRY_BYTES, Header, shard_checksum};
use super::spot::shard_count;
use super::{Kind, Summary};
use crate::index::Order;
use crate::{Error, TableFile};

const TEMPORARY: &str = "antitb-part";

/// Encoded shards by number. One that is absent is empty.
pub(crate) type Shards = BTreeMap<usize, Vec<u8>>;

/// Writes under a temporary name, then renames. There is no `fsync`: whatever a power cut leaves
/// fails its checksums, and is then rebuilt.
pub(crate) fn write_file(
    file: &TableFile,
    kind: Kind,
    digest: u64,
    summary: &Summary,
    shards: &Shards,
) -> Result<(), Error> {
    let summary = if kind == Kind::Wdl { summary.to_bytes() } else { Vec::new() };
    let count = shard_count(&Order::of(file.material));
    let length = Header::length(summary.len())
        + ENTRY_BYTES * count
        + shards.values().map(Vec::len).sum::<usize>();
    let (header, checksum) = Header::write(file, kind, length as u64, digest, &summary);
    let contents = |out: &mut BufWriter<&File>| {
        out.write_all(&header)?;
        let mut end = 0;
        for number in 0..count {
            let shard = shards.get(&number).map_or(&[][..], Vec::as_slice);
            end += shard.len() as u64;
            out.write_uint::<LittleEndian>(end, END_BYTES)?;
            out.write_u32::<LittleEndian>(shard_checksum(checksum, number, shard))?;
        }
        shards.values().try_for_each(|shard| out.write_all(shard))?;
        out.flush()
    };
    let mut result = replace(&file.path, contents);
    // Another generator's clean-up can remove the temporary file just before it is locked.
    for _ in 0..3 {
        if result.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::NotFound) {
            result = replace(&file.path, contents);
        }
    }
    result.map_err(|cause| Error::io("write", &file.path, cause))
}

pub(crate) fn replace(
    path: &Path,
    contents: impl Fn(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let temporary = path
        .with_added_extension(format!("{:016x}.{TEMPORARY}", RandomState::new().hash_one(path)));
    let handle = File::create_new(&temporary)?;
    // The lock shows that the writer lives. Where locks don't work, nothing is cleaned up either.
    let _ = handle.lock();
    let result = contents(&mut BufWriter::with_capacity(1 << 16, &handle))
        .and_then(|()| fs::rename(&temporary, path));
    if result.is_err() {
        let _ = fs::remove_file(&temporary);
    }
    result
}

/// Removes the temporary files of generators that were killed.
pub(crate) fn remove_abandoned_files(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if path.extension().is_some_and(|extension| extension == TEMPORARY)
            && path.is_file()
            && let Ok(handle) = File::open(&path)
            && handle.try_lock().is_ok()
        {
            let _ = fs::remove_file(&path);
        }
    }
}
