//! The head of a file: what it is.

use std::path::Path;
use std::sync::Arc;

use antitb_rules::{Color, Material, Role, Rules};
use byteorder::{ByteOrder, LittleEndian};

use super::directory::MOST_MEN_WITHOUT_INDEX;
use crate::error::{Error, TableFile};
use crate::kind::Kind;

const MAGIC: &[u8; 6] = b"antitb";
const VERSION_AT: usize = 6;
const KIND_AT: usize = 8;
const RULES_AT: usize = 9;
const MATERIAL_AT: usize = 12;
const LENGTH_AT: usize = 24;
const DIGEST_AT: usize = 32;
const SUMMARY_LENGTH_AT: usize = 40;
/// The bytes before the summary.
const FIXED_BYTES: usize = 44;

impl Kind {
    /// This kind's file of a table.
    pub fn file(self, folder: &Path, material: Material, rules: Rules) -> Arc<TableFile> {
        let path = folder.join(format!("{material}.{}", self.extension()));
        Arc::new(TableFile { path, material, rules })
    }
}

/// What a file says of itself.
pub struct Header<'a> {
    pub(crate) digest: u64,
    pub(crate) summary: &'a [u8],
    /// It seeds each shard's checksum, so that no shard passes in another file.
    pub checksum: u32,
}

/// A table has the lowest version that can hold it.
fn version_of(material: Material) -> u16 {
    if material.men() <= MOST_MEN_WITHOUT_INDEX { 1 } else { 2 }
}

fn material_bytes(material: Material) -> impl Iterator<Item = u8> {
    Color::ALL
        .into_iter()
        .flat_map(move |color| Role::ALL.map(|role| material.count(color, role) as u8))
}

impl<'a> Header<'a> {
    /// The length of a header with so long a summary.
    pub const fn length(summary: usize) -> usize {
        FIXED_BYTES + summary + 4
    }

    /// The length that a header claims in `start`, which holds [`Header::length`] of 0 bytes if the
    /// file does.
    pub(super) fn stated_length(start: &[u8]) -> u64 {
        let summary = start.get(SUMMARY_LENGTH_AT..FIXED_BYTES).map_or(0, LittleEndian::read_u32);
        Header::length(0) as u64 + u64::from(summary)
    }

    /// Reads the header with which a file of `file_length` starts, and checks that it is the file
    /// that was meant.
    pub fn read(
        bytes: &'a [u8],
        file_length: u64,
        file: &Arc<TableFile>,
        kind: Kind,
    ) -> Result<Header<'a>, Error> {
        if file_length == 0 {
            return Err(file.damaged("it is empty"));
        } else if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return Err(file.damaged("it is no antitb table"));
        }
        let cut_short = || file.damaged("it ends within its header");
        let fixed = bytes.get(..FIXED_BYTES).ok_or_else(cut_short)?;
        let version = LittleEndian::read_u16(&fixed[VERSION_AT..]);
        if version > version_of(file.material) {
            return Err(Error::NewerVersion { file: file.clone(), version });
        }
        let summary = LittleEndian::read_u32(&fixed[SUMMARY_LENGTH_AT..]) as usize;
        let header = bytes.get(..Header::length(summary.min(bytes.len()))).ok_or_else(cut_short)?;
        let (covered, checksum) = header.split_at(header.len() - 4);
        let checksum = LittleEndian::read_u32(checksum);
        if crc32fast::hash(covered) != checksum || version != version_of(file.material) {
            return Err(file.damaged("its header fails its checksum"));
        }
        if !material_bytes(file.material).eq(fixed[MATERIAL_AT..LENGTH_AT].iter().copied())
            || fixed[KIND_AT] != kind as u8
        {
            return Err(file.damaged("it holds another table than its name says"));
        }
        let found = *[Rules::Lichess, Rules::Fics]
            .get(usize::from(fixed[RULES_AT]))
            .ok_or_else(|| file.damaged("its rule set is unknown"))?;
        if found != file.rules {
            return Err(Error::WrongRules { file: file.clone(), found });
        }
        let length = LittleEndian::read_u64(&fixed[LENGTH_AT..]);
        if length != file_length {
            return Err(file.damaged(format!("it has {file_length} bytes instead of {length}")));
        }
        Ok(Header {
            digest: LittleEndian::read_u64(&fixed[DIGEST_AT..]),
            summary: &covered[FIXED_BYTES..],
            checksum,
        })
    }

    /// The header of a file of `length` bytes, and its checksum.
    pub fn write(
        file: &TableFile,
        kind: Kind,
        length: u64,
        digest: u64,
        summary: &[u8],
    ) -> (Vec<u8>, u32) {
        let mut bytes = MAGIC.to_vec();
        bytes.extend(version_of(file.material).to_le_bytes());
        bytes.extend([kind as u8, file.rules as u8, 0, 0]);
        bytes.extend(material_bytes(file.material));
        bytes.extend(length.to_le_bytes());
        bytes.extend(digest.to_le_bytes());
        bytes.extend((summary.len() as u32).to_le_bytes());
        bytes.extend(summary);
        let checksum = crc32fast::hash(&bytes);
        bytes.extend(checksum.to_le_bytes());
        (bytes, checksum)
    }
}

/// The checksum of shard `number`, which also ties it to its place and its file.
pub fn shard_checksum(header_checksum: u32, number: usize, shard: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(header_checksum);
    hasher.update(&(number as u32).to_le_bytes());
    hasher.update(shard);
    hasher.finalize()
}
