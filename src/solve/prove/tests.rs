use std::fs;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use antitb_generate::testing::{generate, tables};
use antitb_proof::testing::{self, publish};
use antitb_proof::watkins;
use antitb_rules::testing::{line, random_position};
use antitb_rules::{Draw, Material, Position, Rules, Wdl};
use antitb_verify::proof::ProofChecker;
use tempfile::TempDir;

use super::*;

/// The file of a proof that a solver has found. It has passed the checker.
fn checked(solver: &Solver, line: &Line, top: &Subproof, journal: Option<&Journal>) -> Proof {
    let proof = publish(line, top, &solver.resolver(journal));
    ProofChecker::new(&proof, solver.endings.tables).check(&proof.roots()[0]).unwrap();
    proof
}

/// `None` if unknown. A proof has passed the checker.
fn wins(solver: Solver, line: &Line, winner: Color) -> Option<bool> {
    match solver.solve(line, winner).unwrap().verdict {
        ProofStatus::Proved(top) => {
            checked(&solver, line, &top, solver.saved.map(Saved::journal));
            Some(true)
        }
        ProofStatus::Refuted => Some(false),
        ProofStatus::Unknown => None,
    }
}

/// Solves positions of `men` men with `smaller` tables, at clock 0 and on both sides of the limit.
/// Counts the verdicts: proved at clock 0, proved at the limit, refuted past it, and all others.
fn compare(truth: &Tablebase, smaller: &Tablebase, men: usize, positions: usize) -> [usize; 4] {
    let (mut rng, mut counts) = (fastrand::Rng::with_seed(men as u64), [0; 4]);
    let materials: Vec<_> = Material::all(men).into_iter().filter(|m| m.men() == men).collect();
    let solver = Solver::new(smaller).max_nodes(20_000);
    for _ in 0..positions {
        let position = random_position(*rng.choice(&materials).unwrap(), &mut rng);
        let value = truth.value(&position).unwrap();
        let limit = 100u32.saturating_sub(value.dtz.unsigned_abs());
        for (kind, clock) in [0, limit, limit + 1].into_iter().enumerate() {
            let line = Line { start: position.with_clock(clock), moves: Vec::new() };
            for (side, win) in [(position.turn(), Wdl::Win), (!position.turn(), Wdl::Loss)] {
                let Some(found) = wins(solver, &line, side) else { continue };
                assert_eq!(found, value.category(clock) == win, "{side} in {}", line.start);
                counts[if value.wdl == win { kind } else { 3 }] += 1;
            }
        }
    }
    counts
}

#[test]
fn with_smaller_tables_the_solver_agrees_with_those_of_three_men() {
    for smaller in [0, 2] {
        let counts = compare(tables(3), tables(smaller), 3, 200);
        assert!(counts.iter().all(|&count| count > 80), "{counts:?}");
    }
}

#[test]
fn under_fics_rules_the_solver_agrees_with_the_tables() {
    let (folder, empty) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let truth = generate(folder.path(), Rules::Fics, 2);
    let counts = compare(&truth, &Tablebase::open(empty.path(), Rules::Fics), 2, 200);
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}

#[test]
#[ignore = "needs the tables of four men in $ANTITB_TABLES"]
fn with_smaller_tables_the_solver_agrees_with_those_of_four_men() {
    let truth = Tablebase::open(std::env::var_os("ANTITB_TABLES").unwrap(), Rules::Lichess);
    let counts = compare(&truth, tables(3), 4, 1000);
    println!("{counts:?}");
    assert!(counts.iter().all(|&count| count > 400), "{counts:?}");
}

#[test]
fn e4_d4_and_d3_lose() {
    for first in ["e2e4", "d2d4", "d2d3"] {
        let solver = Solver::new(tables(0)).threads(2);
        assert_eq!(wins(solver, &line("", first), Color::Black), Some(true), "{first}");
    }
}

#[test]
fn a_draw_by_repetition_needs_no_tables() {
    for clock in [0, 60] {
        let root = line(&format!("8/8/8/3k4/8/8/8/K7 w - - {clock} 1"), "");
        assert_eq!(
            wins(Solver::new(tables(0)).max_nodes(500_000), &root, Color::White),
            Some(false)
        );
    }
}

#[test]
fn a_loss_is_found_when_a_win_was_asked_for() {
    let solver = Solver::new(tables(3)).max_nodes(1_000_000);
    assert_eq!(wins(solver, &line("", "e2e3 g7g6"), Color::Black), Some(false));
}

#[test]
fn a_wrong_hint_changes_no_verdict() {
    let mut guide = Book::new("guide", Rules::Lichess, None);
    guide.add_line(&line("", "e2e3 d7d5 a2a3"));
    let solver = Solver::new(tables(0)).guide(&guide);
    assert_eq!(wins(solver, &line("", "e2e3 d7d5"), Color::White), Some(true));
}

#[test]
fn a_win_through_a_position_that_stood_twice_is_no_win() {
    // At clock 98 only Ra2, Rb2 or Rb1 is in time, and from h2 the rook reaches the first two.
    let fen = |clock| format!("8/8/8/8/8/8/7R/k7 w - - {clock} 1");
    for men in [0, 2] {
        let solver = Solver::new(tables(men));
        assert_eq!(wins(solver, &line(&fen(98), ""), Color::White), Some(true));
        assert_eq!(wins(solver, &line(&fen(99), ""), Color::White), Some(false));
    }
    // Seeded games in which both sides shuffle, compared with a plain search of the real rules.
    let (mut rng, mut spoiled) = (fastrand::Rng::with_seed(9), 0);
    for _ in 0..8000 {
        let start = random_position("RvK".parse().unwrap(), &mut rng);
        let Some(line) = shuffle(start.with_clock(rng.u32(88..91)), &mut rng) else { continue };
        let expected = minimax(&mut line.positions().collect(), Color::White);
        spoiled += usize::from(expected != minimax(&mut vec![line.end()], Color::White));
        for men in [0, 2] {
            let found = wins(Solver::new(tables(men)), &line, Color::White);
            assert_eq!(found, Some(expected), "{line:?}");
        }
    }
    assert!(spoiled > 0);
}

/// Two quiet moves, their reversals, and all that again but for the last move or two.
fn shuffle(start: Position, rng: &mut fastrand::Rng) -> Option<Line> {
    let first = rng.choice(start.moves())?;
    let second = rng.choice(start.after(first).moves())?;
    let back = |m: Move| Move::new(m.to(), m.from(), None);
    let mut line = Line { start, moves: Vec::new() };
    for m in [first, second, back(first), back(second)].into_iter().cycle().take(rng.usize(6..8)) {
        line.end().play(m)?;
        line.moves.push(m);
    }
    let is_close = tables(2).value(&line.end()).unwrap().dtz.abs() <= 6;
    is_close.then_some(line)
}

fn minimax(game: &mut Vec<Position>, winner: Color) -> bool {
    let position = game[game.len() - 1];
    if let Some(outcome) = position.outcome(Rules::Lichess) {
        return (outcome == Wdl::Win) == (position.turn() == winner);
    }
    let times = game.iter().filter(|seen| seen.repeats(&position)).count();
    if times >= 3 || position.clock() >= 100 {
        return false;
    }
    let mut results = position.moves().into_iter().map(|m| {
        game.push(position.after(m));
        let wins = minimax(game, winner);
        game.pop();
        wins
    });
    if position.turn() == winner { results.any(|wins| wins) } else { results.all(|wins| wins) }
}

#[test]
fn a_search_in_pieces_and_in_little_memory_finds_the_proof() {
    let (folder, root) = (TempDir::new().unwrap(), line("", "e2e3 b8a6"));
    let saved =
        Saved::open(&folder.path().join("out"), Rules::Lichess, &root, Color::White).unwrap();
    let solver = Solver::new(tables(3)).memory(1 << 20).saved(&saved);
    let pieces =
        (1..200).position(|n| wins(solver.max_nodes(n * 20_000), &root, Color::White).is_some());
    assert!(pieces > Some(0));
    assert_eq!(wins(solver, &root, Color::White), Some(true));

    let mut bytes = fs::read(saved.path()).unwrap();
    bytes[200] ^= 1;
    fs::write(saved.path(), bytes).unwrap();
    assert!(solver.max_nodes(1).solve(&root, Color::White).unwrap().nodes < 10_000);
}

#[test]
fn what_is_in_the_journal_is_not_searched_again() {
    let (folder, root) = (TempDir::new().unwrap(), line("", "e2e3 b8a6"));
    let open =
        || Saved::open(&folder.path().join("out"), Rules::Lichess, &root, Color::White).unwrap();
    let solver = Solver::new(tables(3)).memory(4 << 20);
    let [first, second] = [(); 2].map(|()| {
        let saved = open();
        let _ = fs::remove_file(saved.path());
        let Solution { verdict, nodes, .. } =
            solver.saved(&saved).solve(&root, Color::White).unwrap();
        let ProofStatus::Proved(top) = verdict else { panic!() };
        checked(&solver, &root, &top, Some(saved.journal()));
        nodes
    });
    assert!(100 * second < first, "{first} {second}");
}

#[test]
fn a_checkpoint_whose_journal_is_lost_is_not_used() {
    let (folder, root) = (TempDir::new().unwrap(), line("", "e2e3 b8a6"));
    let open =
        || Saved::open(&folder.path().join("out"), Rules::Lichess, &root, Color::White).unwrap();
    let (solver, saved) = (Solver::new(tables(3)).memory(4 << 20), open());
    assert_eq!(wins(solver.saved(&saved).max_nodes(40_000), &root, Color::White), None);
    assert!(saved.journal().count() > 0 && saved.path().exists());
    saved.journal().remove();
    drop(saved);
    assert_eq!(wins(solver.saved(&open()), &root, Color::White), Some(true));
}

/// A random game that ends with three men or fewer, and a clock near its limit.
fn long_game(rng: &mut fastrand::Rng) -> Option<Line> {
    let (mut line, mut seen, clock) = (line("", ""), vec![Position::START], rng.u32(92..99));
    while let Some(&position) = seen.last().filter(|position| position.clock() < clock) {
        let is_small = position.occupied().count_ones() <= 3 && !position.has_capture();
        let mut moves = position.moves();
        moves.retain(|&mv| {
            let next = position.after(mv);
            next.recurrences(&seen) == 0 && !(is_small && (next.clock() == 0 || next.has_capture()))
        });
        line.moves.push(rng.choice(moves)?);
        seen.push(position.after(line.moves[line.moves.len() - 1]));
    }
    let is_playable = line.drawn_after(Rules::Lichess).is_none();
    (is_playable && line.end().occupied().count_ones() <= 3).then_some(line)
}

#[test]
fn a_line_that_overruns_the_clock_is_repaired_where_the_tables_say_that_it_can_be() {
    let (folder, mut rng) = (TempDir::new().unwrap(), fastrand::Rng::with_seed(16));
    let (path, solver) = (folder.path().join("x.rev"), Solver::new(tables(0)).max_nodes(20_000));
    let (mut whole, mut repaired, mut lost) = (0, 0, 0);
    while whole < 5 || repaired < 3 || lost < 3 {
        let Some(game) = long_game(&mut rng) else { continue };
        let (end, value) = (game.end(), tables(3).value(&game.end()).unwrap());
        // The file's moves are found as Watkins's were, with no regard to the clock.
        let timeless = Line { start: end.with_clock(0), moves: Vec::new() };
        let outcome = (value.wdl == Wdl::Win).then(|| solver.solve(&timeless, end.turn()).unwrap());
        let Some(ProofStatus::Proved(top)) = outcome.map(|outcome| outcome.verdict) else {
            continue;
        };
        testing::export_unchecked(&game, &top, &path);

        let journal = Journal::open(&folder.path().join("journal")).unwrap();
        let mut file = watkins::TreeReader::open(&path).unwrap();
        let imported = solver.import(&mut file, &journal, &|_| ()).unwrap();
        imported.roots.iter().for_each(|(line, top)| _ = checked(&solver, line, top, None));
        let is_late = |failure: &FailedLine| failure.cause == Cause::Drawn(Draw::FiftyMoves);
        if value.category(end.clock()) != Wdl::Win {
            assert!(imported.failure.is_some(), "{end}");
            lost += 1;
        } else if imported.failure.is_none() {
            assert_eq!((&imported.roots[0].0, imported.roots[0].1.winner), (&game, end.turn()));
            whole += 1;
            repaired += usize::from(imported.repairs.iter().any(|repair| is_late(&repair.failure)));
        }
    }
}

#[test]
fn whatever_is_imported_from_a_damaged_file_passes_the_checker() {
    let (folder, mut rng) = (TempDir::new().unwrap(), fastrand::Rng::with_seed(5));
    let (path, solver) = (folder.path().join("x.rev"), Solver::new(tables(3)).max_nodes(50));
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/e4.proof");
    watkins::export(&Proof::open(fixture).unwrap(), &path).unwrap();
    let (sound, mut roots) = (fs::read(&path).unwrap(), 0);
    for _ in 0..60 {
        let mut bytes = sound.clone();
        bytes[rng.usize(..sound.len())] ^= 1 << rng.u8(..8);
        fs::write(&path, bytes).unwrap();
        let journal = Journal::open(&folder.path().join("journal")).unwrap();
        let Ok(mut file) = watkins::TreeReader::open(&path) else { continue };
        let Ok(imported) = solver.import(&mut file, &journal, &|_| ()) else { continue };
        imported.roots.iter().for_each(|(line, top)| _ = checked(&solver, line, top, None));
        roots += imported.roots.len();
    }
    assert!(roots > 10, "{roots}");
}

#[test]
fn a_guide_s_line_that_the_clock_draws_is_repaired_and_named() {
    let (fen, mut guide) =
        ("8/8/8/8/8/8/7R/k7 w - - 98 60", Book::new("guide", Rules::Lichess, None));
    let (root, slow) = (line(fen, ""), line(fen, "h2h8 a1b1"));
    guide.add_line(&slow);
    let solver = Solver::new(tables(0)).guide(&guide);
    let ProofStatus::Proved(top) = solver.solve(&root, Color::White).unwrap().verdict else {
        panic!()
    };
    let proof = checked(&solver, &root, &top, None);
    let departures = solver.departures(&|at| proof.winning_move(at), &root, Color::White);
    let [Repair { line, failure, .. }] = &departures.unwrap().repairs[..] else { panic!() };
    assert_eq!(
        (line, &failure.line, failure.cause),
        (&root, &slow, Cause::Drawn(Draw::FiftyMoves))
    );
}

#[test]
fn many_threads_in_little_memory_find_proofs_that_pass_the_checker() {
    for reply in ["d7d6", "g7g6", "b8a6"] {
        let solver = Solver::new(tables(3)).threads(7).memory(2 << 20).max_nodes(5_000_000);
        assert_eq!(wins(solver, &line("", &format!("e2e3 {reply}")), Color::White), Some(true));
    }
}

#[test]
fn a_search_stops_when_what_it_has_proved_fills_its_memory() {
    let is_full = AtomicBool::new(false);
    let report = |event| is_full.store(matches!(event, Event::OutOfMemory), Relaxed);
    let solver = Solver::new(tables(0)).memory(0).max_nodes(5_000_000).report(&report);
    assert_eq!(wins(solver, &line("", "e2e3 g8f6"), Color::White), None);
    assert!(is_full.into_inner());
}

#[test]
fn proofs_of_every_defence_add_up_to_one_of_the_position() {
    let (solver, repertoire) = (Solver::new(tables(0)).max_nodes(1), [Proof::repertoire()]);
    let prove =
        |solver: Solver, line: &Line| match solver.solve(line, Color::White).unwrap().verdict {
            ProofStatus::Proved(top) => Some(publish(line, &top, &solver.resolver(None))),
            _ => None,
        };
    let mut root = line("", "e2e3 g7g6");
    while root.end().turn() == Color::White || root.end().moves().len() == 1 {
        root.moves.push(repertoire[0].branches(&root.end())[0].mv);
    }
    let below = |m: Move| {
        let line = Line { start: root.start, moves: [&root.moves[..], &[m]].concat() };
        prove(solver.proofs(&repertoire), &line).unwrap()
    };
    let parts: Vec<_> = root.end().moves().into_iter().map(below).collect();
    let merged = [testing::cut(&parts, 100).unwrap()];
    assert!(prove(solver, &root).is_none() && prove(solver.proofs(&merged), &root).is_some());
}

#[test]
fn a_search_stops_when_it_is_told_to() {
    let outcome =
        Solver::new(tables(0)).until(&|| true).solve(&line("", ""), Color::White).unwrap();
    assert!(matches!(outcome.verdict, ProofStatus::Unknown) && outcome.nodes < 2000);
}
