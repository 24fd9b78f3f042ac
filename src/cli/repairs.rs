//! Tells where a proof had to leave the lines of a guide or an imported file.

use antitb_solve::prove::Repair;
use serde_json::{Value, json};

use super::Failure;
use super::output::Output;
use super::proofs::{describe, numbered};

pub(super) fn json(repairs: &[Repair]) -> Value {
    let object = |Repair { line, played, failure }: &Repair| {
        json!({
            "line": describe(&failure.line), "reason": failure.cause.to_string(),
            "ply": line.moves.len() + 1, "move": played.map(|mv| numbered(&line.end(), mv)),
        })
    };
    repairs.iter().map(object).collect()
}

pub(super) fn print(repairs: &[Repair], output: &mut Output) -> Result<(), Failure> {
    repairs.iter().try_for_each(|Repair { line, played, failure }| {
        let played = played.map_or("a search".into(), |mv| numbered(&line.end(), mv));
        let (line, cause) = (describe(&failure.line), failure.cause);
        output.line(format_args!("repaired with {played}: a line that {cause}\n  line: {line}"))
    })
}
