//! All of a table's mutual zugzwangs, a page at a time.

use std::ops::ControlFlow;
use std::sync::Arc;

use antitb_generate::Generator;
use antitb_generate::find::Query;
use antitb_rules::{Color, Material, Position};
use antitb_tables::{Error, Tablebase};
use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use serde_json::{Value, json};

use super::app::App;
use super::caller::Caller;
use super::jobs::{Client, Kind};
use super::reply::{self, Refusal, Text};

const PAGE: usize = 24;
/// Listing them solves the table again. Up to here that takes less than a second.
const QUICK_MEN: usize = 4;
/// Enough for any table of five men.
const MEMORY: u64 = 1 << 30;

pub(super) async fn zugzwangs(
    State(app): State<Arc<App>>,
    caller: Caller,
    uri: Uri,
) -> Result<Response, Refusal> {
    let material: Material = reply::required(&uri, "material")?;
    let skipped: usize = reply::optional(&uri, "from")?.unwrap_or(0);
    let too_costly = move || {
        Refusal::forbidden(format_args!(
            "this server does not list so large a table; run: antitb find {material} --zugzwang"
        ))
    };
    if let Err(reason) = caller.search_time
        && !(caller.is_own_user && material.men() <= QUICK_MEN)
    {
        return Err(Refusal::forbidden(format_args!(
            "{reason} For the whole list, run: antitb find {material} --zugzwang"
        )));
    }
    Ok(app.start_job(Kind::Zugzwangs, move |app, client| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
        let list = || page(&app.jobs.tables, material, skipped, client);
        pool.map_err(Refusal::server_fault)?.install(list).map_err(|error| match error {
            Error::DoesNotFit { .. } => too_costly(),
            error => app.refuse(error),
        })
    }))
}

fn page(
    tables: &Tablebase,
    material: Material,
    mut skipped: usize,
    client: &Client,
) -> Result<Value, Error> {
    let query = Query { turn: Some(Color::White), is_zugzwang: true, ..Query::default() };
    let generator = Generator::new(tables.folder(), tables.rules()).threads(1).memory(MEMORY);
    let mut found = Vec::new();
    let collect = |positions: Vec<Position>| {
        found.extend(positions.iter().skip(skipped));
        skipped = skipped.saturating_sub(positions.len());
        let is_enough = found.len() > PAGE || client.has_gone();
        if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    query.list(material, &generator, tables, collect)?;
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
