//! Printing one derby, or the results of many.

use std::cmp::Reverse;
use std::io::{self, Write};

use clap::{Args, value_parser};
use serde_json::{Value, json};

use super::seed_or_new;
use crate::derby::{Derby, Piece, Tally};

#[derive(Args)]
pub(super) struct Options {
    /// The same seed gives the same derby
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Play this many derbies on all cores, with consecutive seeds, and print only statistics
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    games: Option<u64>,
}

pub(super) fn run(options: &Options, json: bool, out: &mut dyn Write) -> io::Result<()> {
    let seed = seed_or_new(options.seed);
    match options.games {
        Some(games) => print_tally(&Tally::of(games, seed), json, out),
        None => print_derby(Derby::new(seed), json, out),
    }
}

fn describe(piece: Piece) -> String {
    format!("{} {} from {}", piece.color_name(), piece.starting_role().name(), piece.home_name())
}

/// A piece as JSON, with one more field.
fn piece_with(piece: Piece, field: &str, value: impl Into<Value>) -> Value {
    let (color, role) = (piece.color_name(), piece.starting_role().name());
    json!({ "color": color, "piece": role, "from": piece.home_name(), field: value.into() })
}

fn print_derby(mut derby: Derby, json: bool, out: &mut dyn Write) -> io::Result<()> {
    while derby.advance() {
        if json {
            writeln!(out, "{}", json!({ "turn": derby.turn(), "board": derby.rows() }))?;
        } else {
            writeln!(out, "{}\n{}", derby.turn(), derby.rows().join("\n"))?;
        }
    }
    if json {
        let winner = |piece| piece_with(piece, "now", derby.role(piece).name());
        let winners: Vec<_> = derby.survivors().map(winner).collect();
        return writeln!(out, "{}", json!({ "turns": derby.turn(), "winners": winners }));
    }
    derby.survivors().try_for_each(|piece| match derby.role(piece) {
        role if role == piece.starting_role() => writeln!(out, "Winner: {}", describe(piece)),
        role => writeln!(out, "Winner: {}, now a {}", describe(piece), role.name()),
    })
}

fn print_tally(tally: &Tally, json: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut ranking: Vec<_> = Piece::all().zip(tally.wins).collect();
    ranking.sort_by_key(|&(_, wins)| Reverse(wins));
    let (games, shared, mean) = (tally.games(), tally.shared, tally.mean_turns());
    let [min, median, max] = [0.0, 0.5, 1.0].map(|share| tally.turns_within(share));
    if json {
        let pieces: Vec<_> =
            ranking.iter().map(|&(piece, wins)| piece_with(piece, "wins", wins)).collect();
        let turns = json!({ "min": min, "median": median, "mean": mean, "max": max });
        let all = json!({ "games": games, "shared": shared, "turns": turns, "pieces": pieces });
        return writeln!(out, "{all}");
    }
    writeln!(out, "Games: {games}, {shared} of them with several winners")?;
    writeln!(out, "Turns: shortest {min}, median {median}, mean {mean:.1}, longest {max}")?;
    writeln!(out, "{:20} {:>10} {:>8}", "Piece", "Wins", "Share")?;
    ranking.into_iter().try_for_each(|(piece, wins)| {
        let percent = 100.0 * wins as f64 / games as f64;
        writeln!(out, "{:20} {wins:10} {percent:7.2}%", describe(piece))
    })
}
