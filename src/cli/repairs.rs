//! Tells where a proof had to leave the lines of a guide or an imported file.

use std::collections::BTreeSet;

use antitb_lines::san;
use antitb_solve::prove::{Cause, Repair};
use serde_json::{Value, json};

use super::output::Output;
use super::proofs::describe;
use super::{Failure, units};

pub(super) fn json(repairs: &[Repair]) -> Value {
    let object = |Repair { line, played, failure }: &Repair| {
        json!({
            "line": describe(&failure.line), "reason": failure.cause.to_string(),
            "ply": line.moves.len() + 1, "move": played.map(|mv| san::numbered(&line.end(), mv)),
        })
    };
    repairs.iter().map(object).collect()
}

/// Names each line that fails. Those that only lack a table are many, and are summed up.
pub(super) fn print(repairs: &[Repair], output: &mut Output) -> Result<(), Failure> {
    let (mut tables, mut finished) = (BTreeSet::new(), 0);
    for Repair { line, played, failure } in repairs {
        if let Cause::MissingTable(table) = failure.cause {
            tables.insert(table.to_string());
            finished += 1;
            continue;
        }
        let played = played.map_or("a search".into(), |mv| san::numbered(&line.end(), mv));
        let (line, cause) = (describe(&failure.line), failure.cause);
        output.line(format_args!("repaired with {played}: a line that {cause}\n  line: {line}"))?;
    }
    if finished == 0 {
        return Ok(());
    }
    let (lines, tables) = (units::counted(finished, "line", "lines"), Vec::from_iter(tables));
    output.line(format_args!("finished {lines} by search, for lack of {}", tables.join(", ")))
}
