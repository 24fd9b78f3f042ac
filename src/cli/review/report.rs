//! What `review` prints, as text or JSON.

use antitb_lines::pgn::Game;
use antitb_lines::review::{Counts, Review, Summary, opening};
use antitb_lines::san;
use antitb_rules::Color;
use serde_json::{Value, json};

use super::{name, printable};
use crate::games::Place;
use crate::output::Output;
use crate::{Failure, units};

const MAX_OPENINGS: usize = 10;
/// The PGN and the JSON have the whole of a better line.
const SHOWN_PLIES: usize = 12;

pub(super) fn as_json(place: &Place, game: &Game, review: &Review) -> Value {
    let mut object = json!(place);
    for (field, value) in [
        ("white", json!(name(game, Color::White))),
        ("black", json!(name(game, Color::Black))),
        ("player", json!(review.player.map(Color::name))),
        ("link", json!(game.link())),
        ("date", json!(game.date())),
        ("opening", json!(opening(review))),
        ("plies", antitb_lines::json::plies(review).into()),
        ("broken_off", json!(review.broken_off.as_ref().map(|(reason, _)| reason))),
    ] {
        object[field] = value;
    }
    object
}

pub(super) fn print_game(
    place: &Place,
    game: &Game,
    review: &Review,
    output: &mut Output,
) -> Result<(), Failure> {
    let [white, black] =
        Color::ALL.map(|side| name(game, side).map_or("?".into(), |name| printable(&name)));
    output.line(format_args!("{place}: {white} - {black}, {}", game.result))?;
    if review.start.outcome().is_some() || review.plies.is_empty() {
        output.line(format_args!(
            "  {:<14} {}",
            "at the start",
            review.start.in_words(review.viewer())
        ))?;
    }
    for ply in &review.plies {
        let Some(remark) = ply.remark(review.viewer()) else { continue };
        let played = san::numbered(&ply.from, ply.mv) + ply.mark();
        output.line(format_args!("  {played:<14} {remark}"))?;
        if let Some(line) = ply.better.as_ref().filter(|line| line.len() > 1) {
            let (shown, rest) = line.split_at(line.len().min(SHOWN_PLIES));
            let dots = if rest.is_empty() { "" } else { " ..." };
            output.line(format_args!(
                "  {:<14} {}{dots}",
                "",
                san::write_line(&ply.from, shown)
            ))?;
        }
    }
    for (side, run) in review.wins_thrown_away() {
        let [first, .., last] = run else { continue };
        let [first, last] = [first, last].map(|ply| san::numbered(&ply.from, ply.mv));
        output.line(format_args!("  {side} threw a proved win away, from {first} to {last}"))?;
    }
    review.broken_off.iter().try_for_each(|(reason, _)| output.line(format_args!("  {reason}")))
}

pub(super) fn print_summary(summary: &Summary, output: &mut Output) -> Result<(), Failure> {
    output.line(totals(summary.all))?;
    let openings = summary.wasteful_openings().into_iter().take(MAX_OPENINGS);
    let mut openings = openings.filter(|_| summary.all.games > 1);
    openings
        .try_for_each(|(name, counts)| output.line(format_args!("  {name:<14} {}", totals(counts))))
}

fn totals(counts: Counts) -> String {
    format!(
        "{}: {}, {} missed, {} of them proved to be thrown away",
        units::counted(counts.games, "game", "games"),
        units::counted(counts.mistakes, "mistake", "mistakes"),
        units::counted(counts.wins_missed, "win", "wins"),
        units::count(counts.wins_thrown_away),
    )
}
