//! A whole engine in miniature: proofs and tables at the root, and probes inside alpha-beta.
//!
//!     cargo run --release --no-default-features --example alpha_beta -- tables "FEN" [DEPTH]

use std::error::Error;
use std::process::ExitCode;

use antitb::{Position, Proof, Rules, Tablebase, Wdl};

const WIN: i32 = 1000;

struct Search {
    tables: Tablebase,
    /// The men in the largest table.
    largest: u32,
    hits: u64,
}

impl Search {
    fn alpha_beta(&mut self, position: &Position, depth: u32, mut alpha: i32, beta: i32) -> i32 {
        if let Some(wdl) = position.outcome(Rules::Lichess).or_else(|| self.probe(position)) {
            return match wdl {
                Wdl::Win => WIN,
                Wdl::Loss => -WIN,
                _ => 0,
            };
        }
        if position.clock() >= 100 {
            return 0;
        }
        let moves = position.moves();
        if depth == 0 {
            return moves.len() as i32;
        }
        for next in moves.into_iter().filter_map(|mv| position.play(mv)) {
            alpha = alpha.max(-self.alpha_beta(&next, depth - 1, -beta, -alpha));
            if alpha >= beta {
                break;
            }
        }
        alpha
    }

    /// WDL is exact at clock 0, which is how a search enters a table. Where a table is missing,
    /// the search simply goes on.
    fn probe(&mut self, position: &Position) -> Option<Wdl> {
        let board = position.bitboards();
        if position.clock() > 0 || (board.white | board.black).count_ones() > self.largest {
            return None;
        }
        // An engine with a board of its own starts here, from its bitboards.
        let position = Position::new(board, position.turn(), position.en_passant(), 0).ok()?;
        self.tables.wdl(&position).inspect(|_| self.hits += 1).ok()
    }
}

fn run() -> Result<String, Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [folder, fen, rest @ ..] = arguments.as_slice() else {
        return Err("usage: alpha_beta TABLES FEN [DEPTH]".into());
    };
    let position: Position = fen.to_string_lossy().parse()?;
    let depth: u32 = rest.first().map_or(Ok(6), |depth| depth.to_string_lossy().parse())?;

    if let Some(mv) = Proof::repertoire().winning_move(&position) {
        return Ok(format!("{mv}: win, by proof"));
    }
    let tables = Tablebase::open(folder, Rules::Lichess);
    // In a game, pass the earlier positions, so that no win is lost to repetition.
    if let Ok([best, ..]) = tables.root_moves(&position, &[]).as_deref() {
        return Ok(format!("{}: {}, by the tables", best.mv, best.category));
    }

    let largest = tables.tables()?.iter().map(|material| material.men() as u32).max().unwrap_or(0);
    let mut search = Search { tables, largest, hits: 0 };
    let (mut best, mut alpha) = (None, -WIN - 1);
    for mv in position.moves() {
        let next = position.play(mv).ok_or("a listed move is legal")?;
        let score = -search.alpha_beta(&next, depth.saturating_sub(1), -WIN, -alpha);
        if score > alpha {
            (best, alpha) = (Some(mv), score);
        }
    }
    let best = best.ok_or("the game is over")?;
    Ok(format!("{best}: score {alpha}, by search with {} table hits", search.hits))
}

fn main() -> ExitCode {
    match run() {
        Ok(answer) => println!("{answer}"),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
