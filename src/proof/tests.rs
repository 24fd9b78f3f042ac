//! Tests of the file, and ways to forge one.

use super::format::{self, Catalog};
use super::*;
use crate::{Move, Position};

/// Black wins after 1.e4, with no table.
const FIXTURE: &[u8] = include_bytes!("../../tests/fixtures/e4.proof");

pub(crate) fn line(fen: &str, moves: &str) -> Line {
    let start = if fen.is_empty() { Position::START } else { fen.parse().unwrap() };
    let mut line = Line { start, moves: Vec::new() };
    for uci in moves.split_whitespace() {
        line.moves.push(line.end().parse_uci(uci).expect(uci));
    }
    line
}

/// A way from a root to a leaf.
pub(crate) type Path = (Vec<Move>, Strategy);

pub(crate) fn paths(proof: &Proof) -> Vec<Path> {
    let mut strategies = Strategies::default();
    let root = strategies.import(proof.nodes(), proof.roots()[0].node, &mut KeyMap::default(), 0);
    let (mut paths, mut waiting) = (Vec::new(), vec![(Vec::new(), root.unwrap())]);
    while let Some((moves, strategy)) = waiting.pop() {
        let edges = strategies.edges(strategy).iter();
        waiting.extend(edges.map(|&(m, next)| ([&moves[..], &[m]].concat(), next)));
        paths.extend(strategy.is_leaf().then_some((moves, strategy)));
    }
    paths
}

fn strategy_of(strategies: &mut Strategies, paths: &[Path], ply: usize) -> Strategy {
    if paths[0].0.len() == ply {
        return paths[0].1;
    }
    let groups = paths.chunk_by(|a, b| a.0[ply] == b.0[ply]);
    let mut edges: Vec<_> =
        groups.map(|group| (group[0].0[ply], strategy_of(strategies, group, ply + 1))).collect();
    strategies.join(&mut edges)
}

/// A file with right checksums that holds these paths, whether or not they prove anything.
pub(crate) fn forge(rules: Rules, line: &Line, winner: Color, paths: &[Path]) -> Proof {
    let (mut paths, mut strategies) = (paths.to_vec(), Strategies::default());
    paths.sort();
    let strategy = strategy_of(&mut strategies, &paths, 0);
    let claim = Claim { line: line.clone(), winner, strategy };
    let (nodes, mut roots) = write::encode(&strategies, vec![claim]);
    roots[0].positions = strategies.size(strategy).into();
    roots[0].longest = paths.iter().map(|path| path.0.len() as u32).max().unwrap();
    let catalog = Catalog { rules, tables: Material::all(3), roots };
    Proof::from_bytes(format::assemble(&catalog, &nodes)).unwrap()
}

pub(crate) fn fixture() -> Proof {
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
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/e4.proof");
    let (proof, mut rng) = (Proof::open(path).unwrap(), fastrand::Rng::with_seed(1));
    assert_eq!((proof.rules(), proof.roots()[0].line.clone()), (Rules::Lichess, line("", "e2e4")));
    for _ in 0..200 {
        let end = play_out(&proof, &proof.roots()[0], &mut rng);
        assert_eq!(
            (end.turn(), end.outcome(Rules::Lichess)),
            (Color::Black, Some(crate::Wdl::Win))
        );
    }
    assert_eq!(proof.winner(&Position::START), None);
}

#[test]
fn the_repertoire_wins_against_each_of_its_replies() {
    let (proof, mut rng) = (Proof::repertoire(), fastrand::Rng::with_seed(2));
    proof.check_nodes().unwrap();
    assert!(super::PACKED_REPERTOIRE.len() < 5_000_000);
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

#[test]
fn a_proof_that_drops_a_defence_answers_nothing_above_the_gap() {
    let (proof, mut rng) = (fixture(), fastrand::Rng::with_seed(3));
    let (root, mut paths) = (&proof.roots()[0], paths(&proof));
    paths.remove(rng.usize(..paths.len()));
    let forged = forge(Rules::Lichess, &root.line, root.winner, &paths);
    assert_eq!(forged.winner(&root.line.end()), None);
    assert!(Proof::merge(&[forged], Rules::Lichess).is_err());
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

#[test]
fn a_line_knows_its_repetitions_and_its_clock() {
    let shuffle = "g1f3 g8f6 f3g1 f6g8 ";
    assert_eq!(line("", shuffle).seen_twice().len(), 1);
    assert_eq!(line("", shuffle).drawn_after(), None);
    assert_eq!(line("", &format!("{shuffle}{shuffle} e2e3")).drawn_after(), Some(8));
    assert!(line("", &format!("{shuffle} e2e3")).seen_twice().is_empty());
    assert_eq!(line("8/8/8/8/8/8/7R/k7 w - - 99 1", "h2h3").drawn_after(), Some(1));
}
