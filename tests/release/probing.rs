//! Tables, proofs and their errors, which need no feature.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use antitb::{
    Category, Color, Error, Material, Move, Position, Proof, ProofError, RankedMove, RootMove,
    Rules, SideStats, Stats, TableFile, Tablebase, Value, Wdl,
};

use crate::{
    KINGS, PROMOTION, Plain, ROOK, STALEMATE, Shared, fen, fixture, folder_with, material, names,
    play,
};

type Answer<T> = Result<T, Error>;

const _: () = {
    let _: fn(Tablebase, usize) -> Tablebase = Tablebase::with_memory;
    let _: fn(&Tablebase) -> &Path = Tablebase::folder;
    let _: fn(&Tablebase) -> Rules = Tablebase::rules;
    let _: fn(&Tablebase) = Tablebase::refresh;
    let _: fn(&Tablebase) -> Answer<Vec<Material>> = Tablebase::tables;
    let _: fn(&Tablebase, Material) -> Answer<bool> = Tablebase::preload;
    let _: fn(&Tablebase, Material) -> Answer<Stats> = Tablebase::stats;
    let _: fn(&Tablebase, &Position) -> Answer<Wdl> = Tablebase::wdl;
    let _: fn(&Tablebase, &Position) -> Answer<Value> = Tablebase::value;
    let _: fn(&Tablebase, &Position) -> Answer<Category> = Tablebase::category;
    let _: fn(&Tablebase, &Position) -> Answer<Vec<RankedMove>> = Tablebase::ranked_moves;
    let _: fn(&Tablebase, &Position) -> Answer<Vec<Move>> = Tablebase::best_line;
    let _: fn(&Tablebase, &Position, &[Position]) -> Answer<Vec<RootMove>> = Tablebase::root_moves;
    let _: fn(Value, u32) -> Category = Value::category;
    let _: fn(&TableFile) -> String = TableFile::command;
    let _: fn() -> Proof = Proof::repertoire;
    let _: fn(&Proof) -> Rules = Proof::rules;
    let _: fn(&Proof, &Position) -> Option<Color> = Proof::winner;
    let _: fn(&Proof, &Position) -> Option<Move> = Proof::winning_move;
    let _: fn(Arc<TableFile>) -> Error = Error::Missing;
    let _: fn() -> Error = || Error::OneSided;

    // The fields of the errors, by name and type.
    let _: fn(Error) = |error| match error {
        Error::TooManyMen { men, .. } => is::<usize>(men),
        Error::Damaged { file, reason, .. } => is::<(Arc<TableFile>, String)>((file, reason)),
        Error::NewerVersion { file, version, .. } => is::<(Arc<TableFile>, u16)>((file, version)),
        Error::WrongRules { file, found, .. } => is::<(Arc<TableFile>, Rules)>((file, found)),
        Error::Io { action, path, cause, .. } => {
            is::<(&'static str, PathBuf, Arc<io::Error>)>((action, path, cause))
        }
        Error::DoesNotFit { what, resource, needed, available, .. } => {
            is::<(String, &'static str, u64, u64)>((what, resource, needed, available))
        }
        _ => {}
    };
    let _: fn(ProofError) = |error| match error {
        ProofError::Damaged { name, reason, .. } => is::<(String, String)>((name, reason)),
        ProofError::NewerVersion { name, version, .. } => is::<(String, u16)>((name, version)),
        ProofError::WrongRules { name, found, wanted, .. } => {
            is::<(String, Rules, Rules)>((name, found, wanted))
        }
        ProofError::Io { action, path, cause, .. } => {
            is::<(&'static str, PathBuf, io::Error)>((action, path, cause))
        }
        _ => {}
    };
};

fn is<T>(_: T) {}

// These two ask no more of their arguments than the release did.
fn open(folder: impl Into<PathBuf>, rules: Rules) -> Tablebase {
    Tablebase::open(folder, rules)
}

fn open_proof(path: impl AsRef<Path>) -> Result<Proof, ProofError> {
    Proof::open(path)
}

fn tables() -> Tablebase {
    open(fixture("tables-v1"), Rules::Lichess)
}

#[test]
fn the_types_of_the_prober_keep_their_traits() {
    implements!(Tablebase, TableFile: Plain);
    implements!(Proof: Plain + Clone);
    implements!(Stats, SideStats: Plain + Clone + Eq);
    implements!(RankedMove, RootMove: Plain + Copy + Eq);
    implements!(Value: Plain + Copy + Eq + Hash);
    implements!(Error: Shared + Clone + std::error::Error);
    implements!(ProofError: Shared + std::error::Error);
}

#[test]
fn a_position_has_the_same_value_under_any_memory_budget() {
    for (memory, fits) in [(0, false), (64 << 20, true)] {
        let tables = tables().with_memory(memory);
        assert_eq!(tables.preload(material("KvR")).unwrap(), fits);
        for (text, expected) in [
            (KINGS, (Wdl::Win, 2i32)),
            (ROOK, (Wdl::Win, 32)),
            (STALEMATE, (Wdl::Win, 0)),
            ("K7/8/8/8/8/8/8/7k w", (Wdl::Draw, 0)),
            ("R7/8/8/8/8/8/8/7k b", (Wdl::Loss, -19)),
        ] {
            let Value { wdl, dtz, .. } = tables.value(&fen(text)).unwrap();
            assert_eq!((wdl, dtz), expected, "{text}");
            assert_eq!(tables.wdl(&fen(text)).unwrap(), wdl, "{text}");
        }
    }
}

#[test]
fn the_clock_turns_a_win_into_a_cursed_win() {
    let tables = tables();
    for (clock, category) in [(68, Wdl::Win), (69, Wdl::CursedWin)] {
        let position = fen(ROOK).with_clock(clock);
        assert_eq!(tables.category(&position).unwrap(), category);
        assert_eq!(tables.value(&position).unwrap().category(clock), category);
    }
}

#[test]
fn moves_come_best_first() {
    let (tables, position) = (tables(), fen(PROMOTION));
    let ranked = tables.ranked_moves(&position).unwrap();
    let RankedMove { mv, zeroing, value, category, .. } = ranked[0];
    assert_eq!((zeroing, value.wdl, value.dtz, category), (true, Wdl::Loss, -19, Wdl::Loss));
    assert_eq!((names([mv, ranked[1].mv]).join(" ").as_str(), ranked.len()), ("a7a8r a7a8k", 5));

    let RootMove { mv: root, category, dtz, certain, .. } =
        tables.root_moves(&position, &[]).unwrap()[0];
    assert_eq!((root, category, dtz, certain), (mv, Wdl::Win, 1i32, true));

    let line = tables.best_line(&position).unwrap();
    let end = line.iter().fold(position, |at, &mv| at.play(mv).unwrap());
    assert_eq!((line[0], line.len(), end.bitboards().white), (mv, 20, 0));
}

#[test]
fn a_third_occurrence_is_a_draw() {
    let (tables, position) = (tables(), fen(KINGS));
    let history = [play(position, "d3d2"); 2];
    for (seen, category) in [(1, Wdl::Win), (2, Wdl::Draw)] {
        let moves = tables.root_moves(&position, &history[..seen]).unwrap();
        let offer = moves.iter().find(|root| root.mv.to_string() == "d3d2").unwrap();
        assert_eq!(offer.category, category);
    }
}

#[test]
fn statistics_count_every_placement() {
    let tables = tables();
    let stats = tables.stats(material("RvK")).unwrap();
    assert_eq!((stats.material, stats.digest), (material("RvK"), 0x5f05_fe2a_7db6_de50u64));
    assert!(stats.wdl_bytes > 0u64 && stats.dtz_bytes > 0u64);
    for (side, counts, deepest, longest) in [
        (stats.white, [3136u64, 0, 0, 0, 896], 34u32, 34u32),
        (stats.black, [1848, 0, 0, 0, 2184], 35, 2),
    ] {
        let SideStats { win, cursed_win, draw, blessed_loss, loss, max_dtz, .. } = side;
        assert_eq!(([win, cursed_win, draw, blessed_loss, loss], max_dtz), (counts, deepest));
        let (position, dtz): (Position, u32) = side.longest_win.unwrap();
        assert_eq!((dtz, tables.value(&position).unwrap().dtz), (longest, longest as i32));
    }

    let distances: Vec<(i32, u64)> = tables.stats(material("KvK")).unwrap().white.distances;
    assert_eq!(distances, [(-1, 420), (2, 672)]);
    let knights = tables.stats(material("NvN")).unwrap();
    let examples: Vec<Position> = knights.zugzwang_examples;
    assert_eq!((knights.zugzwangs, tables.wdl(&examples[0]).unwrap()), (1712u64, Wdl::Loss));
}

#[test]
fn a_missing_table_is_named_and_is_found_after_a_refresh() {
    let folder = folder_with(&[]);
    let tables = open(folder.path(), Rules::Lichess);
    assert_eq!((tables.folder(), tables.rules()), (folder.path(), Rules::Lichess));
    let Err(Error::Missing(file)) = tables.wdl(&fen(ROOK)) else { panic!("it is not missing") };
    assert_eq!((file.material, file.rules), (material("KvR"), Rules::Lichess));
    let path: &PathBuf = &file.path;
    assert_eq!(*path, folder.path().join("KvR.wdl"));
    assert!(file.command().contains("KvR"));

    fs::copy(fixture("tables-v1/KvR.wdl"), path).unwrap();
    tables.refresh();
    assert_eq!(names(tables.tables().unwrap()), ["KvR"]);
    assert_eq!(tables.wdl(&fen(ROOK)).unwrap(), Wdl::Win);
}

#[test]
fn each_fault_of_a_table_has_its_own_error() {
    let sound = fs::read(fixture("tables-v1/KvR.wdl")).unwrap();
    let newer = [&sound[..6], &[0xff, 0xff], &sound[8..]].concat();
    let error = |bytes: &[u8], rules| {
        let folder = folder_with(&[]);
        fs::write(folder.path().join("KvR.wdl"), bytes).unwrap();
        open(folder.path(), rules).wdl(&fen(ROOK)).unwrap_err()
    };
    assert!(matches!(error(&sound[..40], Rules::Lichess), Error::Damaged { .. }));
    assert!(matches!(error(&newer, Rules::Lichess), Error::NewerVersion { version: 0xffff, .. }));
    assert!(matches!(error(&sound, Rules::Fics), Error::WrongRules { found: Rules::Lichess, .. }));
    assert!(matches!(tables().wdl(&Position::START), Err(Error::TooManyMen { men: 32, .. })));
    let bare = Material::of(&fen("8/8/8/8/8/8/8/K7 w"));
    assert!(matches!(tables().stats(bare), Err(Error::OneSided)));
}

#[test]
fn a_released_proof_shows_that_1_e4_loses() {
    let proof = open_proof(fixture("e4.proof")).unwrap();
    assert_eq!(proof.rules(), Rules::Lichess);
    let mut position = play(Position::START, "e2e4");
    while position.outcome(Rules::Lichess).is_none() {
        assert_eq!(proof.winner(&position), Some(Color::Black), "{position}");
        let mv = proof.winning_move(&position);
        assert_eq!(mv.is_some(), position.turn() == Color::Black, "{position}");
        position = position.play(mv.unwrap_or(position.moves()[0])).unwrap();
    }
    assert_eq!(position.outcome(Rules::Lichess), Some(Wdl::Win));
    assert_eq!(position.turn(), Color::Black);

    let folder = folder_with(&["KvK.wdl"]);
    assert!(matches!(open_proof(folder.path().join("KvK.wdl")), Err(ProofError::Damaged { .. })));
    assert!(matches!(open_proof(folder.path().join("absent")), Err(ProofError::Io { .. })));
}

#[test]
fn the_repertoire_still_beats_the_twelve_released_replies_to_1_e3() {
    let proof = Proof::repertoire();
    assert_eq!(proof.rules(), Rules::Lichess);
    for reply in "d7d5 d7d6 b8a6 g7g6 g8f6 e7e5 h7h6 h7h5 f7f5 a7a6 a7a5 f7f6".split(' ') {
        let position = play(Position::START, &format!("e2e3 {reply}"));
        assert_eq!(proof.winner(&position), Some(Color::White), "{reply}");
        assert!(position.moves().contains(&proof.winning_move(&position).expect(reply)));
    }
}
