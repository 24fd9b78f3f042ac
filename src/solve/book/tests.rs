use std::fs;
use std::path::Path;

use antitb_generate::testing::tables;
use antitb_rules::testing::{line, random_position};
use antitb_rules::{Line, Material, Wdl};
use antitb_tables::Tablebase;
use antitb_verify::proof::check_found;
use tempfile::TempDir;

use super::*;
use crate::analysis::{Analyser, Analysis, Basis, Outcome, Question};
use crate::prove::{Claims, Confirmation, ProofStatus, Solution, Solver};

fn passes(
    tables: &Tablebase,
) -> impl Fn(&antitb_proof::Subproof, &dyn Fn(&Position) -> bool) -> bool {
    move |part, is_proved| {
        let start = Line { start: part.start, moves: Vec::new() };
        check_found(&start, part, is_proved, tables).unwrap().is_none()
    }
}

/// Goes on from the file alone, if there is one.
fn extend(solver: Solver, men: usize, path: &Path, root: &Line, side: Color) -> Solution {
    let book = Book::open(path).unwrap_or_else(|_| Book::new("new", Rules::Lichess, None));
    solver.extend(&Keeper::new(book, root.clone(), side, path, &passes(tables(men)))).unwrap()
}

fn is_proved(solution: &Solution) -> bool {
    matches!(solution.verdict, ProofStatus::Proved(_))
}

fn confirmations(book: &Book, men: usize) -> Vec<Confirmation> {
    let (claims, checker) =
        (Claims::below(book, book.side.unwrap(), book.tops()), passes(tables(men)));
    let mut confirmer = claims.confirmer(tables(men), &checker, 16 << 20).unwrap();
    (0..claims.list.len()).map(|place| confirmer.confirm(place).unwrap()).collect()
}

/// A book that has proved a line.
fn proved(fen: &str, moves: &str, men: usize) -> Book {
    let path = TempDir::new().unwrap();
    let path = path.path().join("x.book");
    assert!(is_proved(&extend(
        Solver::new(tables(men)),
        men,
        &path,
        &line(fen, moves),
        Color::White
    )));
    Book::open(path).unwrap()
}

fn look_up(book: &Book, game: &Line) -> Analysis {
    let (books, end, history) = ([book.clone()], game.end(), game.history());
    Analyser::new(tables(0)).books(&books).judge(&Question::new(&end, &history), None).unwrap()
}

#[test]
fn short_searches_add_up_to_a_proof_that_is_never_searched_again() {
    let (folder, root) = (TempDir::new().unwrap(), line("", "e2e3 b8a6"));
    let (path, solver) = (folder.path().join("x.book"), Solver::new(tables(3)).max_nodes(15_000));
    let mut known = Vec::new();
    let runs = (0..300).position(|run| {
        let solver = if run == 1 { solver.for_play() } else { solver };
        let solution = extend(solver, 3, &path, &root, Color::White);
        let book = Book::open(&path).unwrap();
        // A line may be given up for another, but none goes back to being open.
        assert!(known.iter().all(|at| book.entry(at).is_none() || book.proved(at).is_some()));
        book.for_each_entry(|at, _| known.extend(book.proved(at).map(|_| *at)));
        is_proved(&solution)
    });
    assert!(runs > Some(0), "{runs:?}");
    let again = extend(solver, 3, &path, &root, Color::White);
    assert!(is_proved(&again) && again.nodes == 0 && again.best.is_some());
    let results = confirmations(&Book::open(&path).unwrap(), 3);
    assert!(results.len() > 5 && results.iter().all(|&result| result == Confirmation::Confirmed));
}

#[test]
fn a_stopped_search_accounts_for_every_defence() {
    let (folder, root) = (TempDir::new().unwrap(), line("", "e2e3"));
    let (path, solver) = (folder.path().join("x.book"), Solver::new(tables(3)).max_nodes(100_000));
    extend(Solver::new(tables(3)), 3, &path, &line("", "e2e3 d7d5"), Color::White);
    let progress = extend(solver, 3, &path, &root, Color::White).progress;
    let mut defences = [&progress.settled[..], &progress.open].concat();
    defences.sort();
    let (book, mut legal) = (Book::open(&path).unwrap(), root.end().moves());
    legal.sort();
    assert_eq!((defences, progress.line[0]), (legal, progress.open[0]));
    assert!(!progress.settled.is_empty());
    for (moves, winner) in [(progress.settled, Some(Color::White)), (progress.open, None)] {
        assert!(moves.iter().all(|&mv| book.winner(&root.end().after(mv)) == winner));
    }
}

#[test]
fn whatever_a_book_proves_at_any_clock_the_tables_confirm() {
    let (folder, mut rng, mut proofs) = (TempDir::new().unwrap(), fastrand::Rng::with_seed(3), 0);
    let materials = Vec::from_iter(Material::all(3).into_iter().filter(|m| m.men() == 3));
    for case in 0..150 {
        let (path, start) = (
            folder.path().join(format!("{case}.book")),
            random_position(*rng.choice(&materials).unwrap(), &mut rng),
        );
        let limit = 100u32.saturating_sub(tables(3).value(&start).unwrap().dtz.unsigned_abs());
        for clock in [limit.saturating_sub(3), limit + 1, limit].map(|clock| clock.min(99)) {
            let root = Line { start: start.with_clock(clock), moves: Vec::new() };
            extend(Solver::new(tables(0)).max_nodes(3000), 0, &path, &root, start.turn());
        }
        let book = Book::open(&path).unwrap();
        book.for_each_entry(|position, _| {
            for at in (0..100)
                .map(|clock| position.with_clock(clock))
                .filter(|at| book.proved(at).is_some())
            {
                let after = book.best_move(&at).map_or(at, |mv| at.after(mv));
                for at in [at, after] {
                    let won = if at.turn() == start.turn() { Wdl::Win } else { Wdl::Loss };
                    assert_eq!(tables(3).value(&at).unwrap().category(at.clock()), won, "{at}");
                }
                proofs += usize::from(at.clock() == 0);
            }
        });
    }
    assert!(proofs > 100, "{proofs}");
}

#[test]
fn a_false_claim_is_not_confirmed() {
    // At clock 98 only Ra2, Rb2 or Rb1 is in time, and at 99 nothing is.
    let book = proved("8/8/8/8/8/8/7R/k7 w - - 98 1", "", 0);
    let (start, slow) = (book.starts[0], book.starts[0].parse_uci("h2h8").unwrap());
    assert!(confirmations(&book, 0).iter().all(|&result| result == Confirmation::Confirmed));
    let forgeries: [&dyn Fn(&mut Entry); 2] = [&|entry| entry.moves = vec![slow], &|entry| {
        entry.state = State::Proved { clock: 99, positions: 3 };
    }];
    for forge in forgeries {
        let mut forged = book.clone();
        forge(forged.entry_mut(&start));
        assert_eq!(confirmations(&forged, 0).last(), Some(&Confirmation::Refuted));
    }
}

#[test]
fn a_proved_position_has_only_the_move_that_is_confirmed() {
    let mut book = proved("8/8/8/8/8/8/7R/k7 w - - 98 1", "", 0);
    let start = book.starts[0];
    let (confirmed, slow) = (book.best_move(&start).unwrap(), start.parse_uci("h2h8").unwrap());
    book.entry_mut(&start).moves.push(slow);
    let refuted = Open { left: f32::INFINITY, ..Open::default() };
    book.entry_mut(&start.after(confirmed)).state = State::Open(refuted);
    assert_eq!(book.best_move(&start), Some(confirmed));
}

#[test]
fn a_book_asks_only_for_the_tables_that_its_proofs_use() {
    assert_eq!(proved("8/8/8/8/8/8/7R/k7 w - - 0 1", "", 0).table_men(), 0);
    assert_eq!(proved("8/8/8/8/8/3r4/8/K1R5 w - - 0 1", "", 2).table_men(), 2);
    assert_eq!(proved("8/8/8/8/8/8/7R/k7 w - - 0 1", "", 3).table_men(), 2);
}

#[test]
fn claims_that_rest_on_each_other_in_a_circle_are_not_confirmed() {
    let circle = line("8/8/8/8/8/8/1k6/7K w - - 94 1", "h1h2 b2b3 h2h1 b3b2");
    let mut book = Book::new("forged", Rules::Lichess, Some(Color::White));
    book.add_line(&circle);
    for position in circle.positions() {
        book.entry_mut(&position).state = State::Proved { clock: 99, positions: 9 };
    }
    assert!(confirmations(&book, 0).contains(&Confirmation::Refuted));
}

#[test]
fn a_proof_answers_only_within_its_clock_and_before_a_repetition() {
    let book = proved("8/8/8/8/8/8/7R/k7 w - - 90 1", "", 0);
    let by = |clock, moves| {
        look_up(&book, &line(&format!("8/8/8/8/8/8/7R/k7 w - - {clock} 1"), moves)).by
    };
    assert_eq!([by(0, ""), by(90, ""), by(91, "")], [Some(Basis::Book), Some(Basis::Book), None]);
    assert_eq!(by(0, "h2h8 a1b1 h8h2 b1a1"), None);
}

#[test]
fn an_open_line_leads_the_moves_and_proves_nothing() {
    let mut book = Book::new("lines", Rules::Lichess, None);
    book.add_line(&line("", "e2e3 c7c5 f1b5 d8b6 b5d7"));
    for (moves, next) in [("e2e3", "c7c5"), ("e2e3 c7c5", "f1b5")] {
        let found = look_up(&book, &line("", moves));
        assert_eq!((found.outcome, found.moves[0].mv.to_string()), (None, next.into()));
        assert!(found.moves[0].is_book_move && !found.moves[1].is_book_move);
    }
}

#[test]
fn a_search_builds_on_a_book_s_proofs() {
    let (books, root) = ([proved("", "e2e3 g7g6 d1h5", 3)], line("", "e2e3 g7g6"));
    let found = look_up(&books[0], &root);
    assert_eq!((found.outcome, found.by), (Some(Outcome::Won(Color::White)), Some(Basis::Book)));
    assert_eq!(found.line[0].to_string(), "d1h5");
}

#[test]
fn two_searches_that_share_a_file_lose_nothing() {
    let folder = TempDir::new().unwrap();
    let (path, checker) = (folder.path().join("x.book"), passes(tables(3)));
    let roots = ["e2e3 d7d5", "e2e3 d7d6"].map(|moves| line("", moves));
    let keeper = |root: &Line| {
        Keeper::new(
            Book::new("x", Rules::Lichess, None),
            root.clone(),
            Color::White,
            &path,
            &checker,
        )
    };
    for keeper in roots.each_ref().map(keeper) {
        Solver::new(tables(3)).extend(&keeper).unwrap();
    }
    let book = Book::open(&path).unwrap();
    assert!(roots.iter().all(|root| book.winner(&root.end()) == Some(Color::White)));
}

#[test]
fn a_book_reads_the_same_however_its_text_is_saved_and_is_refused_once_changed() {
    let text =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/g6-v1.book"))
            .unwrap();
    for saved in [text.clone(), format!("\u{feff}{}\r\n", text.replace('\n', " \r\n"))] {
        let book = Book::parse("x", &saved).unwrap();
        assert_eq!(book.to_text(Color::White), text);
        assert_eq!(book.winner(&line("", "e2e3 g7g6").end()), Some(Color::White));
    }
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let mut rows = Vec::from_iter(text.lines().skip(1).map(String::from));
        let (at, byte) = (rng.usize(..rows.len()), char::from(rng.u8(b'!'..b'z')));
        let place = rng.usize(..rows[at].len());
        if rows[at].remove(place) == byte {
            continue;
        }
        rows[at].insert(place, byte);
        let with = |heading: &str| Book::parse("x", &format!("{heading}\n{}", rows.join("\n")));
        assert!(with(text.lines().next().unwrap()).is_err());
        // With a fitting checksum it may be read, and must then be fit to walk.
        let heading = format!("antitb book 1 {}", file::checksum(rows.iter().map(String::as_str)));
        with(&heading).iter().for_each(|book| _ = book.best_moves());
    }
}

#[test]
fn the_built_in_book_has_a_move_after_each_hard_reply() {
    let book = Book::repertoire();
    for (reply, answer) in [
        ("b8c6", "f1a6"),
        ("g8h6", "f1a6"),
        ("g7g5", "f1a6"),
        ("e7e6", "b2b4"),
        ("b7b5", "f1b5"),
        ("c7c5", "f1b5"),
        ("b7b6", "a2a4"),
    ] {
        let position = line("", &format!("e2e3 {reply}")).end();
        assert_eq!(book.best_move(&position), position.parse_uci(answer), "{reply}");
        let is_proved = matches!(reply, "b8c6" | "g8h6");
        assert_eq!(book.winner(&position), is_proved.then_some(Color::White), "{reply}");
    }
}
