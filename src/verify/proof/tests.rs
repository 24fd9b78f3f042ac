use antitb_generate::testing::tables;
use antitb_proof::Strategy;
use antitb_proof::testing::{self, Path, cut, forge, paths};
use antitb_proof::write::Resolver;
use antitb_rules::testing::{line, seeded};
use antitb_rules::{Color, Material, Rules, Wdl};
use proptest::sample::Index;
use proptest::{prop_assert_eq, prop_assume, proptest};

use super::*;

/// Black wins after 1.e4, with no table. The file has version 1.
const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/e4.proof");

fn fixture() -> Proof {
    Proof::open(FIXTURE).unwrap()
}

fn check(proof: &Proof, root: &Root, tables: &Tablebase) -> Result<(), Box<FaultyLine>> {
    ProofChecker::new(proof, tables).check(root).map(drop)
}

fn refusal(proof: &Proof) -> FaultyLine {
    *check(proof, &proof.roots()[0], tables(3)).unwrap_err()
}

/// The fixture with one of its paths changed, and that path as it was.
fn damaged(path: usize, change: impl Fn(&mut Vec<Path>)) -> (FaultyLine, Vec<Move>) {
    let proof = fixture();
    let (root, mut paths) = (&proof.roots()[0], paths(&proof));
    paths.swap(0, path);
    let whole = [&root.line.moves[..], &paths[0].0].concat();
    change(&mut paths);
    (refusal(&forge(Rules::Lichess, &root.line, root.winner, &paths)), whole)
}

/// A proof for White of one path.
fn single(rules: Rules, fen: &str, before: &str, moves: &str, leaf: Strategy) -> Proof {
    let root = line(fen, before);
    let moves = line(&root.end().to_string(), moves).moves;
    forge(rules, &root, Color::White, &[(moves, leaf)])
}

#[test]
fn the_fixture_is_sound() {
    check(&fixture(), &fixture().roots()[0], tables(0)).unwrap();
}

#[test]
fn a_sound_proof_is_sound_however_it_is_cut() {
    for positions in [1, 7, 50, 1000] {
        let proof = cut(&[fixture()], positions).unwrap();
        check(&proof, &proof.roots()[0], tables(0)).unwrap();
    }
}

#[test]
fn damage_in_any_subproof_is_refused_with_the_line_that_leads_there() {
    let proof = cut(&[fixture()], 10).unwrap();
    let (sound, mut named) = (testing::bytes(&proof), HashSet::new());
    for at in 0..sound.len() {
        let mut bytes = sound.clone();
        bytes[at] ^= 1;
        let Ok(damaged) = testing::open(bytes) else { continue };
        if let Err(refusal) = check(&damaged, &damaged.roots()[0], tables(0)) {
            assert!(matches!(refusal.fault, Fault::File(_)), "{refusal:?}");
            named.insert(Key::of(&refusal.line.end()));
        }
    }
    let entries = proof.directory().unwrap().entries();
    assert_eq!(named, entries.iter().map(|entry| Key::of(&entry.start)).collect());
}

#[test]
fn the_leaves_of_every_subproof_need_their_tables() {
    let (stored, root) = (Proof::repertoire(), line("", "e2e3 e7e5"));
    let top = stored.find(&root.end()).unwrap().strategy;
    let proof = testing::publish_cut(&root, &top, &Resolver::of(&stored), 500);
    let FaultyLine { line, fault } = *check(&proof, &proof.roots()[0], tables(0)).unwrap_err();
    assert!(matches!(fault, Fault::Table(Error::Missing(_))), "{fault}");
    assert!(line.moves.starts_with(&root.moves) && Material::of(&line.end()).men() <= 4);
    let trusting = ProofChecker::new(&proof, tables(0)).trust_missing_tables();
    assert!(trusting.check(&proof.roots()[0]).unwrap().is_some());
}

#[test]
fn a_reference_holds_only_where_a_proof_has_that_winner() {
    let check = |before, mv, winner| {
        let (root, stored) = (line("", before), fixture());
        let path = (vec![root.end().parse_uci(mv).unwrap()], Strategy::REFERENCE);
        let is_won = |position: &_| stored.winner(position) == Some(winner);
        check_found(&root, &testing::subproof(&root, winner, &[path]), &is_won, tables(0))
    };
    check("e2e4", "b7b5", Color::Black).unwrap();
    for (before, mv, winner) in
        [("e2e4", "a7a5", Color::Black), ("e2e4", "g8f6", Color::Black), ("", "e2e4", Color::White)]
    {
        assert!(matches!(check(before, mv, winner).unwrap_err().fault, Fault::FalseReference));
    }
    let of_version_1 = single(Rules::Lichess, "", "", "e2e3", Strategy::REFERENCE);
    assert!(matches!(refusal(&of_version_1).fault, Fault::FalseReference));
}

#[test]
fn each_dropped_defence_is_named() {
    for path in 0..paths(&fixture()).len() {
        let (refusal, whole) = damaged(path, |paths| drop(paths.remove(0)));
        assert!(matches!(refusal.fault, Fault::Unanswered), "{refusal:?}");
        assert!(whole.starts_with(&refusal.line.moves) && refusal.line.moves.len() % 2 == 1);
    }
}

#[test]
fn a_line_that_stops_short_of_the_end_is_refused_there() {
    for path in 0..paths(&fixture()).len() {
        let (refusal, whole) = damaged(path, |paths| {
            // The last capture may be one of several, which would stay behind.
            paths[0].0.pop();
            let stem = paths[0].0.clone();
            paths.retain(|other| other.0 == stem || !other.0.starts_with(&stem));
        });
        assert!(matches!(refusal.fault, Fault::NotOver), "{refusal:?}");
        assert_eq!(refusal.line.moves, whole[..whole.len() - 1]);
    }
}

#[test]
fn a_false_table_leaf_is_refused() {
    let leaf = |fen| refusal(&single(Rules::Lichess, fen, "", "", Strategy::table(0))).fault;
    assert!(matches!(leaf("8/8/8/8/8/8/7K/k7 w"), Fault::NoTableWin(Wdl::Draw)));
    assert!(matches!(leaf("8/8/8/8/8/8/1K6/k7 w"), Fault::NoTableWin(Wdl::Loss)));
    assert!(matches!(leaf(""), Fault::TooManyMen));
}

#[test]
fn a_game_that_the_other_side_has_won_is_refused() {
    let proof = single(Rules::Lichess, "8/8/8/8/8/8/1K6/k7 w", "", "b2a1", Strategy::OVER);
    assert!(matches!(refusal(&proof).fault, Fault::NotWon(_)));
}

/// Black's only move is from a8 to b7.
const SHUTTLE: &str = "b7/8/p1p5/P1P5/8/8/8/6K1 w";

#[test]
fn a_cycle_is_refused_with_the_line_that_closes_it() {
    let root = line(SHUTTLE, "");
    let cycle = line(SHUTTLE, "g1g2 a8b7 g2g1 b7a8 g1g2").moves;
    let mut paths = vec![(cycle.clone(), Strategy::OVER)];
    paths.push((line(SHUTTLE, "g1g2 a8b7 g2g1 b7c8").moves, Strategy::OVER));
    let refusal = refusal(&forge(Rules::Lichess, &root, Color::White, &paths));
    assert!(matches!(refusal.fault, Fault::Cycle), "{refusal:?}");
    assert_eq!(refusal.line.moves, cycle[..4]);
}

#[test]
fn a_proof_may_not_bring_about_a_third_repetition() {
    let before = "g1g2 a8b7 g2g1 b7a8 g1g2 a8b7 g2h2 b7a8";
    let proof = single(Rules::Lichess, SHUTTLE, before, "h2g2 a8b7", Strategy::OVER);
    let refusal = refusal(&proof);
    assert!(matches!(refusal.fault, Fault::Repetition), "{refusal:?}");
    assert_eq!(refusal.line.moves.len(), 9);
}

#[test]
fn the_clock_may_reach_one_hundred_only_with_the_last_move() {
    let at = |clock, moves, leaf| {
        let proof =
            single(Rules::Lichess, &format!("8/8/8/8/8/8/7R/k7 w - - {clock} 1"), "", moves, leaf);
        check(&proof, &proof.roots()[0], tables(3))
    };
    at(98, "h2b2 a1b2", Strategy::OVER).unwrap();
    at(98, "", Strategy::table(98)).unwrap();
    let late = at(99, "h2b2 a1b2", Strategy::OVER).unwrap_err();
    assert!(matches!(late.fault, Fault::ClockOverrun) && late.line.moves.len() == 1);
    assert!(matches!(at(99, "", Strategy::table(99)).unwrap_err().fault, Fault::ClockOverrun));
    assert!(matches!(at(0, "", Strategy::table(99)).unwrap_err().fault, Fault::SlowTableWin(2)));
}

#[test]
fn a_stalemate_that_wins_under_lichess_rules_is_refused_under_fics_rules() {
    let proof = |rules| single(rules, "8/8/8/p7/8/P7/P7/8 b", "", "a5a4", Strategy::OVER);
    let lichess = proof(Rules::Lichess);
    check(&lichess, &lichess.roots()[0], tables(0)).unwrap();
    let refusal = refusal(&proof(Rules::Fics));
    assert!(matches!(refusal.fault, Fault::NotWon(Rules::Fics)));
    assert_eq!(refusal.line.moves.len(), 1);
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_flipped_bit_under_a_mended_checksum_is_refused_or_changes_no_verdict(at: Index, bit in 0..8u8) {
        let mut bytes = std::fs::read(FIXTURE).unwrap();
        *at.get_mut(&mut bytes) ^= 1 << bit;
        let proof = testing::open(testing::seal(bytes));
        prop_assume!(proof.is_ok());
        let proof = proof.unwrap();
        let root = &proof.roots()[0];
        // The reader has a move generator of its own, and has to agree.
        if check(&proof, root, tables(0)).is_ok() {
            prop_assert_eq!(proof.winner(&root.line.end()), Some(root.winner));
        }
        proof.branches(&root.line.end());
    }
}
