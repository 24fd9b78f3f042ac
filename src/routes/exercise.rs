//! Finds won positions to practise.

use antitb_rules::{Color, Material, PAWN_SQUARES, Position, Role, Wdl, squares};
use antitb_tables::{Error, Tablebase};

use super::reply::{Refusal, Text};
use super::request::Request;
use super::work::Work;

/// So many random positions are tried. Of those that are won, the longest and some others are rated.
const TRIES: usize = 1200;
const LONGEST_RATED: usize = 30;
const RATED: usize = 100;
/// An exercise is one of so many whose difficulty is nearest to its level's.
const BEST_FEW: usize = 6;
/// So many tables are enough to choose from, and the others stay closed.
const TABLES: usize = 8;
/// The percentile of difficulty that each level aims at.
const LEVELS: [(&str, usize); 3] = [("easy", 0), ("medium", 50), ("hard", 100)];
/// What the winner's first choices count for, within so many plies.
const CHOICE_WEIGHTS: [f32; 4] = [2.0, 1.0, 1.0, 1.0];
const RATED_PLIES: usize = 24;

/// Answers with the FEN of a position that the side to move wins, or with null.
pub(super) fn exercise(Request { query, .. }: Request) -> Result<Work, Refusal> {
    let material: Option<Material> = query.optional("material")?;
    let side = query.choice("side", &Color::ALL.map(|side| (side.name(), side)))?;
    let percentile = query.choice("level", &LEVELS)?.unwrap_or(LEVELS[1].1);
    Ok(Work::look_up(move |app| {
        let (tables, rng) = (&app.tables, &mut fastrand::Rng::new());
        let mut found = Vec::new();
        if let Some(material) = material {
            found = wins(tables, material, TRIES, rng)?;
            found.retain(|(position, _)| side.is_none_or(|side| side == position.turn()));
        } else {
            let mut all = tables.tables()?;
            rng.shuffle(&mut all);
            let of_each = all.into_iter().map(|table| wins(tables, table, TRIES / TABLES, rng));
            for wins in of_each.filter(is_at_hand).take(TABLES) {
                found.extend(wins?);
            }
        }
        let for_side = |position: Position| match side == Some(!position.turn()) {
            true => position.with_colors_swapped(),
            false => position,
        };
        Ok::<_, Error>(choose(tables, found, percentile, rng)?.map(for_side).map(Text))
    }))
}

/// A folder may lack tables that others lead to, and a site that is offline those that it has not kept.
fn is_at_hand<T>(found: &Result<T, Error>) -> bool {
    !matches!(found, Err(Error::Missing(_)))
}

fn choose(
    tables: &Tablebase,
    mut wins: Vec<(Position, i32)>,
    percentile: usize,
    rng: &mut fastrand::Rng,
) -> Result<Option<Position>, Error> {
    wins.sort_by_key(|&(_, dtz)| -dtz);
    rng.shuffle(wins.get_mut(LONGEST_RATED..).unwrap_or_default());
    let rate =
        |&(position, dtz): &(Position, i32)| Ok((position, difficulty(tables, position, dtz)?));
    let (rated, lacking): (Vec<_>, Vec<_>) =
        wins.iter().take(RATED).map(rate).partition(is_at_hand);
    let rated = if rated.is_empty() { lacking } else { rated };
    let mut rated = rated.into_iter().collect::<Result<Vec<_>, Error>>()?;
    if rated.iter().any(|win| win.1 > 0.0) {
        rated.retain(|win| win.1 > 0.0);
    }
    rated.sort_by(|a, b| a.1.total_cmp(&b.1));
    let few = BEST_FEW.min(rated.len().div_ceil(LEVELS.len()));
    let first = (rated.len() - few) * percentile / 100;
    Ok(rng.choice(&rated[first..first + few]).map(|win| win.0))
}

/// How unlikely it is, in bits, that moves by chance keep a win through its first choices, plus the
/// logarithm of its length. It is 0 for a win that cannot be spoilt, or that is already on the board.
fn difficulty(tables: &Tablebase, start: Position, dtz: i32) -> Result<f32, Error> {
    let (mut position, mut weights, mut bits, mut plies) = (start, CHOICE_WEIGHTS.iter(), 0.0, 0);
    while plies < RATED_PLIES
        && let moves = tables.root_moves(&position, &[])?
        && let Some(best) = moves.first()
    {
        if position.turn() == start.turn() && moves.len() > 1 {
            let Some(weight) = weights.next() else { break };
            let keeping = moves.iter().filter(|m| m.category == Wdl::Win).count().max(1);
            bits += weight * (moves.len() as f32 / keeping as f32).log2();
        }
        (position, plies) = (position.after(best.mv), plies + 1);
    }
    let length = (plies as f32).max(dtz as f32);
    Ok(if bits > 0.0 && plies > 2 { bits + length.log2() } else { 0.0 })
}

/// Some that the side to move wins, each with its distance.
fn wins(
    tables: &Tablebase,
    material: Material,
    tries: usize,
    rng: &mut fastrand::Rng,
) -> Result<Vec<(Position, i32)>, Error> {
    // The longest wins stand in where random positions are all lost or drawn.
    let stats = tables.stats(material)?;
    let longest = [stats.white, stats.black].map(|side| side.longest_win.map(|win| win.0));
    let random = (0..tries).filter_map(|_| scatter(material, rng));
    let mut wins = Vec::new();
    for position in longest.into_iter().flatten().chain(random) {
        let value = tables.value(&position)?;
        if value.wdl == Wdl::Win && value.dtz > 0 {
            wins.push((position, value.dtz));
        }
    }
    Ok(wins)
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
