//! What the explorer asks about whole tables. `explorer/api.js` describes the same shapes.

use std::sync::Arc;

use antitb_generate::Generator;
use antitb_generate::find::count_quiet;
use antitb_rules::{MAX_MEN, Material, Wdl};
use antitb_tables::format::{Kind, MOST_DTW_MEN};
use antitb_tables::{Error, SideStats, Tablebase};
use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use serde_json::{Value, json};

use super::app::App;
use super::caller::Caller;
use super::records::{self, DeepestWin};
use super::reply::{self, Refusal, Text};
use super::scan;

/// A table's page asks for its quiet counts unbidden, so they must come in seconds.
const MOST_COUNTED_MEN: usize = 5;

pub(super) async fn tables(State(app): State<Arc<App>>) -> Result<Response, Refusal> {
    let names = |tables: Vec<Material>| Vec::from_iter(tables.into_iter().map(Text));
    app.answer_slowly(move |app| app.tables.tables().map(names)).await
}

pub(super) async fn stats(State(app): State<Arc<App>>, uri: Uri) -> Result<Response, Refusal> {
    let material: Material = reply::required(&uri, "material")?;
    app.answer_slowly(move |app| {
        let stats = app.tables.stats(material)?;
        Ok::<_, Error>(json!({
            "material": Text(material),
            "bytes": stats.wdl_bytes + stats.dtz_bytes,
            "white": side(&app.tables, &stats.white)?,
            "black": side(&app.tables, &stats.black)?,
            "zugzwangs": stats.zugzwangs,
            "zugzwang_examples": stats.zugzwang_examples.iter().map(Text).collect::<Vec<_>>(),
        }))
    })
    .await
}

fn counts(counts: [u64; 5]) -> Value {
    Value::from_iter(Wdl::ALL.map(|result| (result.name(), counts[result.index()])))
}

fn side(tables: &Tablebase, stats: &SideStats) -> Result<Value, Error> {
    Ok(json!({
        "counts": counts(records::counts(stats)),
        "distances": stats.distances,
        "longest_win": stats.longest_win.map(records::longest_win),
        "longest_real_win": tables.longest_real_win(stats)?.map(records::longest_real_win),
        "deepest_win": DeepestWin::of(tables, stats).map(records::deepest_win),
    }))
}

/// For each side to move, the counts of the positions with no capture at hand.
pub(super) async fn quiet(
    State(app): State<Arc<App>>,
    caller: Caller,
    uri: Uri,
) -> Result<Response, Refusal> {
    let material: Material = reply::required(&uri, "material")?;
    let command = format!("antitb stats {material} --quiet-counts");
    if material.men() > MOST_COUNTED_MEN {
        return Err(Refusal::forbidden(format_args!("that takes minutes; run: {command}")));
    }
    scan::start(app, &caller, material, command, move |tables, generator, _| {
        // This also refuses what is no table.
        tables.stats(material)?;
        Ok(json!(count_quiet(material, generator)?.map(counts)))
    })
}

/// The command that builds a table, or else the smallest set that is not whole, and what it will take.
pub(super) async fn cost(
    State(app): State<Arc<App>>,
    caller: Caller,
    uri: Uri,
) -> Result<Response, Refusal> {
    let material: Option<Material> = reply::optional(&uri, "material")?;
    app.answer_slowly(move |app| {
        let (folder, rules) = (app.tables.folder(), app.tables.rules());
        let (wanted, words) = match material {
            Some(material) if material.men() > MAX_MEN => {
                return Err(Error::too_many_men(material.men()));
            }
            Some(material) => (vec![material.table()], material.table().to_string()),
            None if app.tables.complete_men()? < 4 => (Material::all(4), "--men 4".into()),
            None => (Material::all(5), "--men 5".into()),
        };
        let built = app.tables.tables()?;
        let has_depths = |table: &Material| Kind::Dtw.file(folder, *table, rules).path.exists();
        let dtw =
            wanted.iter().all(|table| table.men() <= MOST_DTW_MEN) && built.iter().any(has_depths);
        let generator = Generator::new(folder, rules).dtw(dtw);
        generator.check_largest(&wanted)?;
        let mut lacking = Material::closure(wanted.iter().copied());
        lacking.retain(|table| {
            let is_built = built.binary_search(table).is_ok() && (!dtw || has_depths(table));
            material.is_some() && wanted.contains(table) || !is_built
        });
        let jobs = Vec::from_iter(lacking.into_iter().map(|table| generator.estimate(table)));
        let depths = if dtw { " --dtw" } else { "" };
        Ok(json!({
            "command": format!("antitb generate {words}{depths} {}", options(app, &caller)),
            "tables": jobs.len(),
            "seconds": jobs.iter().map(|job| job.seconds).sum::<f64>(),
            "memory_bytes": jobs.iter().map(|job| job.memory).max().unwrap_or(0),
            "disk_bytes": jobs.iter().map(|job| job.disk).sum::<u64>(),
        }))
    })
    .await
}

/// Those that make a command use the server's tables. Only a user of this machine is told its paths.
fn options(app: &App, caller: &Caller) -> String {
    let folder = std::path::absolute(app.tables.folder()).ok().filter(|_| caller.is_own_user);
    let folder = folder.as_ref().and_then(|folder| shlex::try_quote(folder.to_str()?).ok());
    let rules = antitb_tables::rules_option(app.tables.rules());
    format!("--tables {}{rules}", folder.as_deref().unwrap_or("THE_SERVERS_FOLDER"))
}
