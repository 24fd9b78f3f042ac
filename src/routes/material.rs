//! What the explorer asks about whole tables. The page's `api.js` describes the same shapes.

use antitb_rules::{Material, Wdl};
use antitb_tables::{Error, SideStats, Tablebase};
use serde_json::{Value, json};

use super::records::{self, DeepestWin};
use super::reply::{Refusal, Text};
use super::request::Request;
use super::work::Work;

pub(super) fn tables(_: Request) -> Result<Work, Refusal> {
    let names = |tables: Vec<Material>| Vec::from_iter(tables.into_iter().map(Text));
    Ok(Work::look_up(move |app| app.tables.tables().map(names)))
}

pub(super) fn stats(Request { query, .. }: Request) -> Result<Work, Refusal> {
    let material: Material = query.required("material")?;
    Ok(Work::look_up(move |app| {
        let stats = app.tables.stats(material)?;
        Ok::<_, Error>(json!({
            "material": Text(material),
            "bytes": stats.wdl_bytes + stats.dtz_bytes,
            "white": side(&app.tables, &stats.white)?,
            "black": side(&app.tables, &stats.black)?,
            "zugzwangs": stats.zugzwangs,
            "zugzwang_examples": stats.zugzwang_examples.iter().map(Text).collect::<Vec<_>>(),
        }))
    }))
}

pub fn counts(counts: [u64; 5]) -> Value {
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
