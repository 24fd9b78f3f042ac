//! The word-parallel solver against the definition of a value, one position at a time.

use antitb_rules::testing::{positions, seeded};
use antitb_rules::{Color, Material, Position, Rules, Value};
use antitb_tables::planes::digest;
use antitb_tables::{Error, Tablebase};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use tempfile::TempDir;

use crate::plan::Generator;

/// Between them: inner pawns, en passant, like men in every place, and cursed wins.
const FOUR_MEN: [&str; 10] =
    ["KBNvK", "KKvKK", "RRRvN", "NNvBB", "BNPvK", "KKPvN", "QRvBN", "BPvP", "PPPvN", "PPvP"];

fn build(rules: Rules) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut materials = Material::all(3);
    materials.extend(
        FOUR_MEN
            .map(|name| name.parse::<Material>().unwrap())
            .iter()
            .filter(|_| rules == Rules::Lichess),
    );
    Generator::new(folder.path(), rules).plan(&materials).unwrap().run(|_| ()).unwrap();
    folder
}

/// The value that the contract gives a position, from the values of its successors.
fn by_definition(position: &Position, rules: Rules, value: impl Fn(&Position) -> Value) -> Value {
    if let Some(wdl) = position.outcome(rules) {
        return Value::finished(wdl);
    }
    let scores = position
        .moves()
        .into_iter()
        .map(|m| value(&position.after(m)).score_of_move(position.is_zeroing(m)));
    Value::from_dtz(scores.max_by_key(|&score| Value::preference(score)).unwrap())
}

#[test]
fn tables_meet_the_definition_read_from_files_and_unpacked() {
    for rules in [Rules::Lichess, Rules::Fics] {
        let folder = build(rules);
        let in_files = Tablebase::open(folder.path(), rules).with_memory(0);
        let unpacked = Tablebase::open(folder.path(), rules).with_memory(1 << 30);
        let meets_definition = |position: Position| {
            let expected = by_definition(&position, rules, |next| unpacked.value(next).unwrap());
            prop_assert_eq!(in_files.value(&position).unwrap(), expected, "{}", position);
            prop_assert_eq!(unpacked.wdl(&position).unwrap(), expected.wdl, "{}", position);
            Ok(())
        };
        for material in in_files.tables().unwrap() {
            assert!(unpacked.preload(material).unwrap() && !in_files.preload(material).unwrap());
            let either_colour = positions(vec![material, material.swapped()]);
            TestRunner::new(seeded(600)).run(&either_colour, meets_definition).unwrap();

            let stats = in_files.stats(material).unwrap();
            for (position, plies) in
                [stats.white.longest_win, stats.black.longest_win].into_iter().flatten()
            {
                assert_eq!(in_files.value(&position).unwrap().dtz, plies as i32);
                meets_definition(position).unwrap();
            }
            for position in stats.zugzwang_examples {
                assert!(is_mutual_zugzwang(&in_files, position), "{position}");
            }
        }
    }
}

/// `position` has White to move.
fn is_mutual_zugzwang(tables: &Tablebase, position: Position) -> bool {
    let passed = Position::new(position.bitboards(), Color::Black, None, 0).unwrap();
    let points = |position| tables.wdl(&position).unwrap() as i32 / 2;
    points(position) + points(passed) < 0 && !position.has_capture() && !passed.has_capture()
}

#[test]
fn the_stored_digest_is_that_of_the_values() {
    let folder = tempfile::tempdir().unwrap();
    let materials = ["KvK", "PvP", "NNvR", "BPvN"].map(|name| name.parse().unwrap());
    Generator::new(folder.path(), Rules::Fics).plan(&materials).unwrap().run(|_| ()).unwrap();
    let tables = Tablebase::open(folder.path(), Rules::Fics);
    for material in materials {
        let digest = tables.stats(material).unwrap().digest;
        assert_eq!(digest::of_values(material, |position| tables.value(position).unwrap()), digest);
        let longer = |position: &Position| Value::from_dtz(tables.value(position).unwrap().dtz * 2);
        assert_ne!(digest::of_values(material, longer), digest);
    }
}

#[test]
fn a_table_that_does_not_fit_is_refused_before_any_work() {
    let folder = tempfile::tempdir().unwrap();
    let plan = Generator::new(folder.path(), Rules::Lichess)
        .memory(100 << 20)
        .plan(&["KQRvKBN".parse().unwrap()]);
    assert!(matches!(plan.unwrap().run(|_| ()), Err(Error::DoesNotFit { resource: "memory", .. })));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_refresh_picks_up_a_table_that_was_rebuilt_after_damage() {
    let (folder, material) = (tempfile::tempdir().unwrap(), "KvR".parse().unwrap());
    let generator = Generator::new(folder.path(), Rules::Lichess);
    let generate = || generator.plan(&[material]).unwrap().run(|_| ()).unwrap();
    generate();
    let path = folder.path().join("KvR.wdl");
    let mut bytes = std::fs::read(&path).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    std::fs::write(&path, bytes).unwrap();

    let tables = Tablebase::open(folder.path(), Rules::Lichess);
    assert!(matches!(tables.check_files(material), Err(Error::Damaged { .. })));
    tables.refresh();
    assert!(tables.check_files(material).is_err());
    generate();
    tables.refresh();
    tables.check_files(material).unwrap();
}
