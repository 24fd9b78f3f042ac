//! No proof file makes the reader panic, hang or name an illegal move, even with valid checksums.
//!
//! The input overwrites some bytes of a sound file.
#![no_main]

use std::sync::LazyLock;

use antitb::{Position, Proof};

const SOUND: &[u8] = include_bytes!("../../tests/fixtures/e4.proof");
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

fn seal(file: &mut [u8]) {
    let length = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let nodes = length.saturating_add(32).min(file.len());
    for (at, range) in [(20, 32..nodes), (24, nodes..file.len()), (28, 0..28)] {
        let checksum = crc32fast::hash(&file[range]);
        file[at..at + 4].copy_from_slice(&checksum.to_le_bytes());
    }
}

libfuzzer_sys::fuzz_target!(|edits: Vec<(u16, u8)>| {
    let (mut file, path) = (SOUND.to_vec(), FOLDER.path().join("fuzzed.proof"));
    edits.into_iter().for_each(|(at, byte)| file[usize::from(at) % SOUND.len()] = byte);
    seal(&mut file);
    std::fs::write(&path, file).unwrap();
    let Ok(proof) = Proof::open(&path) else { return };
    let mut position = Position::START.play(Position::START.parse_uci("e2e4").unwrap()).unwrap();
    for _ in 0..60 {
        let Some(m) = proof.winning_move(&position).or(position.moves().pop()) else { break };
        position = position.play(m).unwrap();
    }
});
