//! Gives a changed file valid checksums again, so that the change reaches the code behind them.
//! The fuzzer shares this file.

use antitb::{Material, Position, Rules, Tablebase};

const LENGTH_AT: usize = 24;
const SUMMARY_LENGTH_AT: usize = 40;
const SUMMARY_AT: usize = 44;
/// A directory entry has the end of its shard, then the shard's checksum.
const END_BYTES: usize = 5;
const ENTRY_BYTES: usize = END_BYTES + 4;

fn number(bytes: &[u8], at: usize, length: usize) -> Option<usize> {
    Some(
        bytes.get(at..at + length)?.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte)),
    )
}

fn directory_start(bytes: &[u8]) -> Option<usize> {
    Some(SUMMARY_AT + number(bytes, SUMMARY_LENGTH_AT, 4)? + 4).filter(|&at| at <= bytes.len())
}

/// The last entry is the first whose shard would end with the file.
fn shard_count(sound: &[u8]) -> usize {
    let directory = directory_start(sound).unwrap();
    let ends_file = |count: &usize| {
        let shards = directory + ENTRY_BYTES * count;
        shards + number(sound, shards - ENTRY_BYTES, END_BYTES).unwrap() == sound.len()
    };
    (1..).find(ends_file).unwrap()
}

/// Seals as much as the file's own lengths allow.
fn seal(bytes: &mut [u8], shard_count: usize) -> Option<()> {
    let (directory, length) = (directory_start(bytes)?, bytes.len() as u64);
    bytes[LENGTH_AT..][..8].copy_from_slice(&length.to_le_bytes());
    let header_checksum = crc32fast::hash(&bytes[..directory - 4]);
    bytes[directory - 4..directory].copy_from_slice(&header_checksum.to_le_bytes());
    let (entries, shards) = bytes[directory..].split_at_mut_checked(ENTRY_BYTES * shard_count)?;
    let mut start = 0;
    for (index, entry) in (0u32..).zip(entries.chunks_mut(ENTRY_BYTES)) {
        let end = number(entry, 0, END_BYTES)?;
        let mut hasher = crc32fast::Hasher::new_with_initial(header_checksum);
        hasher.update(&index.to_le_bytes());
        hasher.update(shards.get(start..end).unwrap_or_default());
        entry[END_BYTES..].copy_from_slice(&hasher.finalize().to_le_bytes());
        start = end;
    }
    Some(())
}

/// A sound file with bytes overwritten at these offsets, which wrap around, and sealed again.
pub fn edited(sound: &[u8], edits: impl IntoIterator<Item = (usize, u8)>) -> Vec<u8> {
    let mut bytes = sound.to_vec();
    for (at, byte) in edits {
        bytes[at % sound.len()] = byte;
    }
    seal(&mut bytes, shard_count(sound));
    bytes
}

/// Reads a table in every way. Its values may be wrong, but nothing may panic or hang.
pub fn read_everything(folder: &std::path::Path, table: Material, positions: &[Position]) {
    for memory in [0, 1 << 30] {
        let tables = Tablebase::open(folder, Rules::Lichess).with_memory(memory);
        let _ = (tables.preload(table), tables.stats(table), tables.best_line(&positions[0]));
        for position in positions {
            let _ = (tables.wdl(position), tables.value(position), tables.dtw(position));
        }
    }
}
