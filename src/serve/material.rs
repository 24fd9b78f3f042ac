//! What the explorer asks about whole tables. `explorer/api.js` describes the same shapes.

use std::sync::Arc;

use antitb_rules::{Color, Material, PAWN_SQUARES, Position, Role, Wdl, squares};
use antitb_tables::{Error, SideStats, Tablebase};
use axum::Router;
use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use axum::routing::get;
use serde_json::json;

use super::reply::{self, Refusal, Text};
use super::{App, records};

/// An exercise is the best of this many random positions.
const EXERCISE_TRIES: usize = 600;
/// Longer wins than this are more toil than lesson.
const EXERCISE_PLIES: i32 = 16;

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/explorer/tables", get(tables))
        .route("/explorer/stats", get(stats))
        .route("/explorer/exercise", get(exercise))
}

async fn tables(State(app): State<Arc<App>>) -> Result<Response, Refusal> {
    app.answer_slowly(|app| Ok(app.tables.tables()?.into_iter().map(Text).collect::<Vec<_>>()))
        .await
}

async fn stats(State(app): State<Arc<App>>, uri: Uri) -> Result<Response, Refusal> {
    let material: Material = reply::required(&uri, "material")?;
    app.answer_slowly(move |app| {
        let stats = app.tables.stats(material)?;
        Ok(json!({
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
    }))
}

/// Answers with the FEN of a position that the side to move wins, or with null.
async fn exercise(State(app): State<Arc<App>>, uri: Uri) -> Result<Response, Refusal> {
    let material: Option<Material> = reply::optional(&uri, "material")?;
    app.answer_slowly(move |app| {
        let mut rng = fastrand::Rng::new();
        let materials = match material {
            Some(material) => vec![material],
            // A few tables are enough to choose from, and the others stay closed.
            None => rng.choose_multiple(app.tables.tables()?, 4),
        };
        Ok(find_exercise(&app.tables, &materials, &mut rng)?.map(Text))
    })
    .await
}

fn find_exercise(
    tables: &Tablebase,
    materials: &[Material],
    rng: &mut fastrand::Rng,
) -> Result<Option<Position>, Error> {
    let mut wins = Vec::new();
    for &material in materials {
        // The longest wins stand in where random positions are all lost or drawn.
        let stats = tables.stats(material)?;
        let longest = [stats.white, stats.black].map(|side| side.longest_win.map(|win| win.0));
        let random = (0..EXERCISE_TRIES / materials.len()).filter_map(|_| scatter(material, rng));
        for position in longest.into_iter().flatten().chain(random) {
            let value = tables.value(&position)?;
            if value.wdl == Wdl::Win && value.dtz > 0 {
                wins.push((position, value.dtz));
            }
        }
    }
    wins.sort_by_key(|&(_, dtz)| (dtz - EXERCISE_PLIES).abs() + i32::from(dtz < 3) * 100);
    wins.truncate(8);
    Ok(rng.choice(wins).map(|(position, _)| position))
}

/// A random position in which the mover has a free choice, if the first try gives one.
fn scatter(material: Material, rng: &mut fastrand::Rng) -> Option<Position> {
    let mut position = Position::empty(if rng.bool() { Color::White } else { Color::Black });
    for (color, role) in material.list() {
        let free = !position.occupied() & if role == Role::Pawn { PAWN_SQUARES } else { !0 };
        position.toggle(color, role, squares(free).nth(rng.usize(..free.count_ones() as usize))?);
    }
    (!position.has_capture()).then_some(position)
}
