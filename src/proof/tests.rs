//! Tests of the file.

use antitb_rules::testing::{line, seeded};
use antitb_rules::{Color, Material, Position, Rules};
use proptest::sample::Index;
use proptest::{prop_assert, prop_assert_eq, proptest};

use super::testing::{forge, paths};
use super::*;

/// Black wins after 1.e4, with no table.
const FIXTURE: &[u8] = include_bytes!("../../tests/fixtures/e4.proof");

fn fixture() -> Proof {
    open(FIXTURE.to_vec()).unwrap()
}

fn open(bytes: Vec<u8>) -> Result<Proof, ProofError> {
    Proof::from_bytes(bytes).and_then(|proof| proof.check_nodes().map(|()| proof))
}

/// Plays the proof's moves against random defences, for as long as it has any.
fn play_out(proof: &Proof, root: &Root, rng: &mut fastrand::Rng) -> Position {
    let mut position = root.line.end();
    loop {
        assert_eq!(proof.winner(&position), Some(root.winner), "{position}");
        let in_tables = proof.tables().contains(&Material::of(&position).table());
        let next = match position.turn() == root.winner {
            true => proof.winning_move(&position),
            false => rng.choice(position.moves()),
        };
        match next.filter(|_| !in_tables) {
            Some(m) => position = position.play(m).unwrap(),
            None => return position,
        }
    }
}

#[test]
fn a_file_of_version_one_opens_and_wins_every_game() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/e4.proof");
    let (proof, mut rng) = (Proof::open(path).unwrap(), fastrand::Rng::with_seed(1));
    assert_eq!((proof.rules(), proof.roots()[0].line.clone()), (Rules::Lichess, line("", "e2e4")));
    for _ in 0..200 {
        let end = play_out(&proof, &proof.roots()[0], &mut rng);
        assert_eq!(
            (end.turn(), end.outcome(Rules::Lichess)),
            (Color::Black, Some(antitb_rules::Wdl::Win))
        );
    }
    assert_eq!(proof.winner(&Position::START), None);
}

#[test]
fn the_repertoire_wins_against_each_of_its_replies() {
    let (proof, mut rng) = (Proof::repertoire(), fastrand::Rng::with_seed(2));
    proof.check_nodes().unwrap();
    assert!(file::PACKED_REPERTOIRE.len() < 5_000_000);
    let after_e3 = proof.branches(&line("", "e2e3").end());
    assert!(after_e3.len() == proof.roots().len() && after_e3.iter().all(|reply| reply.proved));
    let [first] = proof.branches(&Position::START)[..] else { panic!() };
    assert_eq!((first.mv.to_string().as_str(), first.proved), ("e2e3", false));
    for root in proof.roots().iter().cycle().take(600) {
        let end = play_out(&proof, root, &mut rng);
        assert!(end.moves().is_empty() || Material::of(&end).men() <= 4, "{end}");
    }
}

#[test]
fn a_proof_holds_only_while_the_clock_allows() {
    // The rook steps next to the king, which takes it: two plies.
    let root = line("8/8/8/8/8/8/7R/k7 w", "");
    let path = line("8/8/8/8/8/8/7R/k7 w", "h2b2 a1b2").moves;
    let proof = forge(Rules::Lichess, &root, Color::White, &[(path.clone(), Strategy::OVER)]);
    assert_eq!(proof.winning_move(&root.start.with_clock(98)), Some(path[0]));
    assert_eq!(proof.winning_move(&root.start.with_clock(99)), None);
    assert_eq!(proof.winning_move(&root.start.with_clock(u32::MAX)), None);
    let middle = root.start.after(path[0]);
    assert!(proof.find_avoiding(&root.start, &[root.start]).is_some());
    assert!(proof.find_avoiding(&root.start, &[middle]).is_none());
}

#[test]
fn every_flipped_bit_and_every_cut_is_refused() {
    for bit in 0..8 * FIXTURE.len() {
        let mut bytes = FIXTURE.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(matches!(open(bytes), Err(ProofError::Damaged { .. })), "bit {bit}");
    }
    for length in 0..FIXTURE.len() {
        assert!(open(FIXTURE[..length].to_vec()).is_err(), "{length} bytes");
    }
}

#[test]
fn a_later_version_is_named_as_such() {
    let mut bytes = FIXTURE.to_vec();
    bytes[8] = 2;
    format::seal(&mut bytes);
    assert!(matches!(open(bytes), Err(ProofError::NewerVersion { version: 2, .. })));
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_proof_that_drops_a_defence_answers_nothing_above_the_gap(gap: Index) {
        let proof = fixture();
        let (root, mut paths) = (&proof.roots()[0], paths(&proof));
        paths.remove(gap.index(paths.len()));
        let forged = forge(Rules::Lichess, &root.line, root.winner, &paths);
        prop_assert_eq!(forged.winner(&root.line.end()), None);
        prop_assert!(Proof::merge(&[forged], Rules::Lichess).is_err());
    }
}

#[test]
fn merging_keeps_every_root_once() {
    let root = line("8/8/8/8/8/8/7R/k7 w", "h2b2");
    let path = (root.end().moves(), Strategy::OVER);
    let other = forge(Rules::Lichess, &root, Color::White, &[path]);
    let merged = Proof::merge(&[fixture(), other.clone(), fixture()], Rules::Lichess).unwrap();
    assert_eq!(merged.roots().len(), 2);
    assert_eq!(paths(&merged), paths(&fixture()));
    assert_eq!(merged.winner(&root.end()), Some(Color::White));
    assert!(matches!(Proof::merge(&[other], Rules::Fics), Err(ProofError::WrongRules { .. })));
}
