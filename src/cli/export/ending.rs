//! `antitb export pgn tables`: an ending as a study.

use std::path::Path;

use antitb_lines::ending;
use antitb_lines::pgn::to_pgn;
use antitb_rules::{Color, Line, Material};
use antitb_solve::analysis::Outcome;
use serde_json::json;

use crate::games::PgnFile;
use crate::output::Output;
use crate::{Exit, Failure, Options, units};

/// The board faces `side`, or else the winner.
pub(super) fn run(
    line: &Line,
    side: Option<Color>,
    out: &Path,
    options: &Options,
) -> Result<Exit, Failure> {
    let end = line.end();
    let Some((mut game, outcome)) = ending::study(&options.tablebase(None), line)? else {
        let message = format!("the tables do not settle {end}; `antitb analyse` may");
        return Err(Failure::new(Exit::NoAnswer, message));
    };
    let (winner, verdict) = match outcome {
        Outcome::Won(winner) => (Some(winner), format!("{winner} wins")),
        Outcome::Drawn => (None, "a draw".into()),
    };
    let title = format!("{}, {} to move: {verdict}", Material::of(&end), end.turn());
    let side = side.or(winner).unwrap_or(end.turn());
    game.set_title(&title, side);
    let mut file = PgnFile::create(out.to_owned())?;
    file.write(&to_pgn(&game, options.rules))?;
    file.finish()?;

    let (mut output, moves) = (Output::new(), game.nodes.len() as u64 - 1);
    if options.json {
        let (side, outcome) = (side.name(), outcome.name());
        output.json(&json!({"for": side, "games": 1, "moves": moves, "outcome": outcome}))?;
    } else {
        let moves = units::counted(moves, "move", "moves");
        output.line(format_args!("wrote {}: {moves} for {title}", out.display()))?;
    }
    output.flush().map(|()| Exit::Success)
}
