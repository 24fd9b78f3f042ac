//! Files that a release wrote must open in every later one. Add fixtures; never rewrite them.
#![cfg(feature = "cli")]

mod common;

use std::path::{Path, PathBuf};

use antitb::{Book, Color, Error, Position, Proof, Rules, Tablebase, Wdl};

#[test]
fn version_1_tables_open_whole() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/tables-v1");
    let reports =
        common::antitb(&folder, &["verify", "--sample", "3000", "--json"]).exits(0).json();
    assert_eq!(reports.len(), 34);
    assert!(reports.iter().all(|report| report["digest_known"] == true));

    let tables = Tablebase::open(folder, Rules::Lichess);
    let value = tables.value(&"8/8/8/3K4/8/8/8/5r2 b".parse().unwrap()).unwrap();
    assert_eq!((value.wdl, value.dtz), (Wdl::Win, 32));
}

/// The whole of KKKKKvKK takes 53 MB, so its fixture has only the shards of five places. These
/// positions lie in them, and need no smaller table. The second is a mirror image, and the third has
/// the colours exchanged.
const SEVEN_MEN: [(&str, i32); 8] = [
    ("8/8/8/8/4K3/7k/8/KKKK2k1 b", -37),
    ("8/8/8/8/3K4/k7/8/1k2KKKK b", -37),
    ("kkkk2K1/8/7K/4k3/8/8/8/8 w", -37),
    ("8/2K5/8/8/1k1k4/8/8/KKKK4 w", -5),
    ("8/1k6/8/8/8/3K4/1K6/KKK4k b", -43),
    ("3k4/8/2k5/6K1/8/8/KK6/KK6 w", 0),
    ("6k1/8/8/8/3K4/1K6/2K5/1K1K2k1 b", -31),
    ("6k1/8/8/1K6/8/2K5/1KKK4/7k b", -33),
];

fn version_2_tables() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/tables-v2")
}

fn read_and_mapped(folder: &Path) -> [Tablebase; 2] {
    let open = || Tablebase::open(folder, Rules::Lichess);
    // SAFETY: no test writes to a file while it has it open.
    [open().without_mapping(1 << 20), unsafe { open().with_mapping() }]
}

#[test]
fn version_2_tables_open() {
    let folder = &version_2_tables();
    let reports = common::antitb(folder, &["verify", "--sample", "0", "--json"]).exits(0).json();
    assert_eq!((reports.len(), &reports[0]["digest_known"]), (1, &true.into()));
    let stats = &common::antitb(folder, &["stats", "KKvKKKKK", "--json"]).exits(0).json()[0];
    assert_eq!(stats["black"]["win"], 4_864_458_968u64);
    let refused = common::antitb(folder, &["export", "syzygy", "KKKKKvKK", "--out", "unused"]);
    assert!(refused.exits(2).stderr.contains("too many men"));

    for tables in read_and_mapped(folder) {
        for (fen, dtz) in SEVEN_MEN.repeat(2) {
            assert_eq!(tables.value(&fen.parse().unwrap()).unwrap().dtz, dtz, "{fen}");
        }
        let probe = |fen: &str| tables.wdl(&fen.parse().unwrap());
        assert!(matches!(probe("k6k/8/8/8/8/8/8/K1K1KKK1 b"), Err(Error::Damaged { .. })));
        assert!(matches!(probe("k6k/8/8/8/8/8/8/K1K1KKN1 b"), Err(Error::Missing(_))));
    }
}

#[test]
fn no_flipped_bit_of_an_index_gives_a_wrong_value_or_passes_the_checks() {
    const COUNTS_BYTES: usize = 8;
    const NODE_BYTES: usize = 12;
    let (folder, table) = (tempfile::tempdir().unwrap(), "KKKKKvKK".parse().unwrap());
    let sound = std::fs::read(version_2_tables().join("KKKKKvKK.wdl")).unwrap();
    std::fs::copy(version_2_tables().join("KKKKKvKK.dtz"), folder.path().join("KKKKKvKK.dtz"))
        .unwrap();
    let number = |at: usize| u32::from_le_bytes(sound[at..at + 4].try_into().unwrap()) as usize;
    let index = 48 + number(40);
    let directory = index + COUNTS_BYTES + NODE_BYTES * number(index);
    // The counts, the upper node of a1 and b1, and the lower nodes.
    let bytes =
        (index..index + COUNTS_BYTES + 2 * NODE_BYTES).chain(directory - 4 * NODE_BYTES..directory);
    for (at, bit) in bytes.flat_map(|at| (0..8).map(move |bit| (at, bit))) {
        let mut damaged = sound.clone();
        damaged[at] ^= 1 << bit;
        std::fs::write(folder.path().join("KKKKKvKK.wdl"), damaged).unwrap();
        for tables in read_and_mapped(folder.path()) {
            for (fen, dtz) in SEVEN_MEN {
                match tables.value(&fen.parse().unwrap()) {
                    Ok(value) => assert_eq!(value.dtz, dtz, "{fen}"),
                    Err(error) => assert!(matches!(error, Error::Damaged { .. }), "{error}"),
                }
            }
            assert!(matches!(tables.check_files(table), Err(Error::Damaged { .. })));
        }
    }
}

#[test]
fn proofs_of_both_versions_open_whole_and_play_alike() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let [old, new] = ["e4.proof", "e4-v2.proof"].map(|name| {
        let reports = common::antitb(
            &folder,
            &["verify", "--proof", folder.join(name).to_str().unwrap(), "--json"],
        )
        .exits(0)
        .json();
        assert_eq!((reports.len(), &reports[0]["line"]), (1, &"1. e4".into()));
        Proof::open(folder.join(name)).unwrap()
    });
    let mut waiting =
        vec![Position::START.play(Position::START.parse_uci("e2e4").unwrap()).unwrap()];
    while let Some(position) = waiting.pop() {
        assert_eq!([old.winner(&position), new.winner(&position)], [Some(Color::Black); 2]);
        assert_eq!(old.winning_move(&position), new.winning_move(&position));
        let moves = old.winning_move(&position).map_or_else(|| position.moves(), |mv| vec![mv]);
        waiting.extend(moves.into_iter().map(|mv| position.play(mv).unwrap()));
    }
}

#[test]
fn a_version_1_book_opens_whole() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/g6-v1.book");
    let (book, mut position) = (Book::open(path).unwrap(), Position::START);
    let mut winners = Vec::new();
    for text in ["e2e3", "g7g6", "d1h5", "g6h5", "g2g4", "h5g4", "f1a6"] {
        let mv = position.parse_uci(text).unwrap();
        assert_eq!(book.best_move(&position), (position.turn() == Color::White).then_some(mv));
        position = position.play(mv).unwrap();
        winners.push(book.winner(&position));
    }
    assert_eq!((winners[0], &winners[1..]), (None, &[Some(Color::White); 6][..]));
}
