//! Puts a file together from its header and its shards.

use std::collections::BTreeMap;
use std::io::Write;

use antitb_support::files::{self, NewFile};
use antitb_tables::format::header::{END_BYTES, ENTRY_BYTES, Header, shard_checksum};
use antitb_tables::format::spot::shard_count;
use antitb_tables::format::{Kind, Summary};
use antitb_tables::index::Order;
use antitb_tables::{Error, TableFile};
use byteorder::{LittleEndian, WriteBytesExt};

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
    let contents = |out: &mut NewFile| {
        out.write_all(&header)?;
        let mut end = 0;
        for number in 0..count {
            let shard = shards.get(&number).map_or(&[][..], Vec::as_slice);
            end += shard.len() as u64;
            out.write_uint::<LittleEndian>(end, END_BYTES)?;
            out.write_u32::<LittleEndian>(shard_checksum(checksum, number, shard))?;
        }
        shards.values().try_for_each(|shard| out.write_all(shard))
    };
    files::replace(&file.path, contents).map_err(|cause| Error::io("write", &file.path, cause))
}
