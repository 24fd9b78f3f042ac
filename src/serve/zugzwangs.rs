//! All of a table's mutual zugzwangs, a page at a time.

use std::ops::ControlFlow;

use antitb_generate::Generator;
use antitb_generate::find::Query;
use antitb_routes::reply::Text;
use antitb_routes::{Client, Refusal, Request, Work};
use antitb_rules::{Color, Material, Position};
use antitb_tables::{Error, Tablebase};
use serde_json::{Value, json};

use super::scan;

const PAGE: usize = 24;

pub(super) fn zugzwangs(Request { query, caller, .. }: Request) -> Result<Work, Refusal> {
    let material: Material = query.required("material")?;
    let skipped: usize = query.optional("from")?.unwrap_or(0);
    let command = format!("antitb find {material} --zugzwang");
    scan::start(&caller, material, command, move |tables, generator, client| {
        page(tables, generator, material, skipped, client)
    })
}

fn page(
    tables: &Tablebase,
    generator: &Generator,
    material: Material,
    mut skipped: usize,
    client: &dyn Client,
) -> Result<Value, Error> {
    let query = Query { turn: Some(Color::White), is_zugzwang: true, ..Query::default() };
    let mut found = Vec::new();
    let collect = |positions: Vec<Position>| {
        found.extend(positions.iter().skip(skipped));
        skipped = skipped.saturating_sub(positions.len());
        let is_enough = found.len() > PAGE || client.has_gone();
        if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    query.list(material, generator, tables, collect)?;
    let shown = found.iter().take(PAGE).map(|position| captioned(tables, position));
    Ok(json!({"zugzwangs": shown.collect::<Result<Vec<_>, _>>()?, "has_more": found.len() > PAGE}))
}

/// With its values for each side to move.
fn captioned(tables: &Tablebase, position: &Position) -> Result<Value, Error> {
    let side = |turn| {
        let position = Position::new(position.bitboards(), turn, None, 0);
        let position = position.expect("either side may be to move");
        let (value, dtw) = (tables.value(&position)?, tables.dtw(&position)?);
        Ok::<_, Error>(json!({"result": value.wdl.name(), "dtz": value.dtz, "dtw": dtw}))
    };
    Ok(json!({"fen": Text(position), "white": side(Color::White)?, "black": side(Color::Black)?}))
}
