//! What the explorer asks about whole tables. `explorer/api.js` describes the same shapes.

use std::sync::Arc;

use antitb_generate::Generator;
use antitb_rules::{MAX_MEN, Material};
use antitb_tables::{Error, SideStats, Tablebase};
use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use serde_json::json;

use super::app::App;
use super::caller::Caller;
use super::records;
use super::reply::{self, Refusal, Text};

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

fn side(tables: &Tablebase, stats: &SideStats) -> Result<serde_json::Value, Error> {
    Ok(json!({
        "counts": {
            "win": stats.win,
            "cursed-win": stats.cursed_win,
            "draw": stats.draw,
            "blessed-loss": stats.blessed_loss,
            "loss": stats.loss,
        },
        "distances": stats.distances,
        "longest_win": stats.longest_win.map(records::longest_win),
        "longest_real_win": tables.longest_real_win(stats)?.map(records::longest_real_win),
        "deepest_win": stats.dtw.as_ref().and_then(|dtw| dtw.deepest_win).map(records::deepest_win),
    }))
}

/// The command that builds a table, or else those of four men, and what it will take.
pub(super) async fn cost(
    State(app): State<Arc<App>>,
    caller: Caller,
    uri: Uri,
) -> Result<Response, Refusal> {
    let material: Option<Material> = reply::optional(&uri, "material")?;
    app.answer_slowly(move |app| {
        let (wanted, words) = match material {
            Some(material) if material.men() > MAX_MEN => {
                return Err(Error::too_many_men(material.men()));
            }
            Some(material) => (vec![material.table()], material.table().to_string()),
            None => (Material::all(4), "--men 4".into()),
        };
        let generator = Generator::new(app.tables.folder(), app.tables.rules());
        generator.check_largest(&wanted)?;
        let built = app.tables.tables()?;
        let mut lacking = Material::closure(wanted.iter().copied());
        lacking
            .retain(|table| material.is_some() && wanted.contains(table) || !built.contains(table));
        let jobs = Vec::from_iter(lacking.into_iter().map(|table| generator.estimate(table)));
        Ok(json!({
            "command": format!("antitb generate {words} {}", options(app, &caller)),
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
