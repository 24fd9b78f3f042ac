//! What `review` prints, as text or JSON.

use antitb_lines::pgn::Game;
use antitb_lines::review::{Counts, Mistake, Ply, Review, Summary, opening};
use antitb_lines::san;
use antitb_rules::Color;
use antitb_solve::analysis::Outcome;
use serde_json::{Value, json};

use super::name;
use crate::analyse::{line_as_json, rounded};
use crate::games::Place;
use crate::output::Output;
use crate::{Failure, units};

const MAX_OPENINGS: usize = 10;
/// The PGN and the JSON have the whole of a better line.
const SHOWN_PLIES: usize = 12;

pub(super) fn as_json(place: &Place, game: &Game, review: &Review) -> Value {
    let ply = |(number, ply): (usize, &Ply)| {
        let mistake = |Mistake { is_proved, line }: &Mistake| {
            let better = san::write(&ply.from, line[0]);
            json!({"proved": is_proved, "better": better, "line": line_as_json(&ply.from, line)})
        };
        json!({
            "ply": number, "san": san::write(&ply.from, ply.mv),
            "outcome": ply.after.outcome.map(Outcome::name), "score": rounded(ply.after.score),
            "mistake": ply.mistake.as_ref().map(mistake),
        })
    };
    let mut object = json!(place);
    for (field, value) in [
        ("white", json!(name(game, Color::White))),
        ("black", json!(name(game, Color::Black))),
        ("opening", json!(opening(review))),
        ("plies", (1..).zip(&review.plies).map(ply).collect()),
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
    // A tag is anyone's text, and must not steer the terminal.
    let [white, black] = Color::ALL.map(|side| {
        name(game, side).map_or("?".into(), |name| name.replace(char::is_control, " "))
    });
    output.line(format_args!("{place}: {white} - {black}, {}", game.result))?;
    if review.start.outcome.is_some() || review.plies.is_empty() {
        output.line(format_args!("  {:<14} {}", "at the start", review.start))?;
    }
    for ply in &review.plies {
        let Some(remark) = ply.remark() else { continue };
        let marks = usize::from(ply.mistake.is_some()) + usize::from(ply.is_blunder());
        let played = san::numbered(&ply.from, ply.mv) + &"?".repeat(marks);
        output.line(format_args!("  {played:<14} {remark}"))?;
        if let Some(Mistake { line, .. }) =
            ply.mistake.as_ref().filter(|mistake| mistake.line.len() > 1)
        {
            let (shown, rest) = line.split_at(line.len().min(SHOWN_PLIES));
            let dots = if rest.is_empty() { "" } else { " ..." };
            output.line(format_args!(
                "  {:<14} {}{dots}",
                "",
                san::write_line(&ply.from, shown)
            ))?;
        }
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
