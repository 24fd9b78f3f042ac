//! Puts a file together from its header and its shards.

use std::io::{self, Write};

use antitb_support::files::{self, NewFile};
use antitb_tables::format::directory::{END_BYTES, ENTRY_BYTES, index_and_numbers};
use antitb_tables::format::header::{Header, shard_checksum};
use antitb_tables::format::{Kind, Summary};
use antitb_tables::index::Order;
use antitb_tables::{Error, TableFile};
use byteorder::{LittleEndian, WriteBytesExt};

/// Writes under a temporary name, then renames. There is no `fsync`: whatever a power cut leaves
/// fails its checksums, and is then rebuilt.
///
/// `shard` gives the bytes of each number, and has any only for the `numbers`, which rise. They may not
/// all fit in memory, so it is asked again for the header, the directory and the shards themselves.
pub(crate) fn write_file(
    file: &TableFile,
    kind: Kind,
    digest: u64,
    summary: &Summary,
    numbers: &[usize],
    shard: impl Fn(usize) -> io::Result<Vec<u8>>,
) -> Result<(), Error> {
    let summary = if kind == Kind::Dtz { Vec::new() } else { summary.to_bytes() };
    let contents = |out: &mut NewFile| {
        let (mut length, mut used) = (Header::length(summary.len()), Vec::new());
        for &number in numbers {
            let bytes = shard(number)?.len();
            length += bytes;
            used.extend((bytes > 0).then_some(number));
        }
        let (index, listed) = index_and_numbers(&Order::of(file.material), used);
        length += index.len() + ENTRY_BYTES * listed.len();
        let (header, checksum) = Header::write(file, kind, length as u64, digest, &summary);
        out.write_all(&header)?;
        out.write_all(&index)?;
        let mut end = 0;
        for &number in &listed {
            let shard = shard(number)?;
            end += shard.len() as u64;
            out.write_uint::<LittleEndian>(end, END_BYTES)?;
            out.write_u32::<LittleEndian>(shard_checksum(checksum, number, &shard))?;
        }
        listed.into_iter().try_for_each(|number| out.write_all(&shard(number)?))
    };
    files::replace_protected(&file.path, contents)
        .map_err(|cause| Error::io("write", &file.path, cause))
}
