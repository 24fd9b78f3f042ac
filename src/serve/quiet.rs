//! A table's counts without the positions that have a capture at hand.

use antitb_generate::find::count_quiet;
use antitb_routes::material::counts;
use antitb_routes::{Refusal, Request, Work};
use antitb_rules::Material;
use serde_json::json;

use super::scan;

/// A table's page asks for its quiet counts unbidden, so they must come in seconds.
const MOST_COUNTED_MEN: usize = 5;

/// Answers with the counts for each side to move.
pub(super) fn quiet(Request { query, caller, .. }: Request) -> Result<Work, Refusal> {
    let material: Material = query.required("material")?;
    let command = format!("antitb stats {material} --quiet-counts");
    if material.men() > MOST_COUNTED_MEN {
        return Err(Refusal::forbidden(format_args!("that takes minutes; run: {command}")));
    }
    scan::start(&caller, material, command, move |tables, generator, _| {
        // This also refuses what is no table.
        tables.stats(material)?;
        Ok(json!(count_quiet(material, generator)?.map(counts)))
    })
}
