//! What it takes to build a missing table.

use antitb_generate::Generator;
use antitb_routes::{App, Caller, Refusal, Request, Work};
use antitb_rules::{MAX_MEN, Material};
use antitb_support::shell;
use antitb_tables::Error;
use antitb_tables::format::{Kind, MOST_DTW_MEN};
use serde_json::json;

use super::first_tables;

/// The command that builds a table, or else the smallest set that is not whole, and what it will take.
pub(super) fn cost(Request { query, caller, .. }: Request) -> Result<Work, Refusal> {
    let material: Option<Material> = query.optional("material")?;
    Ok(Work::look_up(move |app| {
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
            "can_build": caller.may_build && wanted.iter().all(|table| table.men() <= first_tables::MEN),
            "tables": jobs.len(),
            "seconds": jobs.iter().map(|job| job.seconds).sum::<f64>(),
            "memory_bytes": jobs.iter().map(|job| job.memory).max().unwrap_or(0),
            "disk_bytes": jobs.iter().map(|job| job.disk).sum::<u64>(),
        }))
    }))
}

/// Those that make a command use the server's tables. Only a user of this machine is told its paths.
fn options(app: &App, caller: &Caller) -> String {
    let folder = std::path::absolute(app.tables.folder()).ok().filter(|_| caller.is_own_user);
    let folder = folder.as_deref().map(shell::word);
    let rules = antitb_tables::rules_option(app.tables.rules());
    format!("--tables {}{rules}", folder.as_deref().unwrap_or("THE_SERVERS_FOLDER"))
}
