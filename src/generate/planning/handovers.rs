//! The order in which tables are built, and which of them hand their values straight to the tables
//! whose pawns promote into them.

use std::collections::HashMap;

use antitb_rules::{Color, Material, Role};
use antitb_tables::index::Order;

use super::memory;
use super::promoting::{Promoting, ROLES};

/// The tables of a group share a budget of memory, and are all built before those of the next. Large
/// tables differ too much in their needs to share one, unless they have as many pawns.
pub(crate) fn group(table: Material) -> (usize, usize) {
    (table.men(), if table.men() <= memory::SMALL_MEN { 0 } else { table.pawns() })
}

/// Sorts the tables of a group like the words of a dictionary whose last letter is the pawn. A table
/// with a pawn then follows those that it promotes into, and most often closely.
pub(crate) fn building_order(table: Material) -> impl Ord + use<> {
    let letter = |role| ROLES.iter().position(|&own| own == role).unwrap_or(ROLES.len());
    let mut men = Vec::from_iter(table.list().map(|(color, role)| (letter(role), color)));
    men.sort_unstable();
    (group(table), table.side_men(Color::White), men)
}

/// A side of a table that has a pawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PawnSide {
    pub(crate) table: Material,
    pub(crate) turn: Color,
}

impl PawnSide {
    /// The men after its promotion, in the order in which their values are handed over. Pawns lead,
    /// so that each slice comes from one slice of the other table.
    pub(crate) fn handed_order(self, role: Role) -> Order {
        let before = &Order::of(self.table);
        let mut men = Promoting::all(before, self.turn)[0].order(before, role).men().to_vec();
        men.sort_by_key(|man| !man.is_pawn());
        Order::new(men)
    }
}

/// The table that a promotion to some `role` leads to gives its values to the pawn's side.
#[derive(Clone, Copy)]
pub(crate) struct Handover {
    pub(crate) from: Material,
    pub(crate) to: PawnSide,
    pub(crate) role: Role,
    /// What the values take until they are used. All roles share that.
    pub(crate) bytes: usize,
    /// The places of the two tables in the order of building.
    places: [usize; 2],
}

/// Some handovers, and the memory that they need.
pub(crate) struct HandoverPlan {
    pub(crate) handovers: Vec<Handover>,
    /// For the values that wait, and in all.
    pub(crate) waiting_bytes: usize,
    pub(crate) bytes: usize,
}

/// The handovers among some tables, which so many threads build in this order and so many at once.
/// Where not all fit in the `room`, it takes those that save the most for how long they wait.
pub(crate) fn plan(
    tables: &[Material],
    [threads, at_once]: [usize; 2],
    room: usize,
) -> HandoverPlan {
    let mut all = possible(tables);
    // The tables that hand over hold more than their floors while they do.
    let extra =
        all.iter().map(|one| memory::handing_bytes(one.from, threads.div_ceil(at_once))).max();
    let extra = at_once * extra.unwrap_or(0);
    let room = room.saturating_sub(extra);
    // Each further pawn makes the files about twice as slow to unpack.
    all.sort_by_key(|Handover { to: side, places: [from, to], .. }| {
        to.saturating_sub(*from) << (side.table.men() - side.table.pawns())
    });
    // The bytes that wait at each place, and from which place on each side's do.
    let (mut waiting, mut since) = (vec![0; tables.len()], HashMap::new());
    all.retain(|&Handover { to: side, bytes, places: [from, to], .. }| {
        let since = since.entry(side).or_insert(to);
        let longer = &mut waiting[from.min(*since)..*since];
        let fits = bytes <= room && longer.iter().all(|waiting| waiting + bytes <= room);
        if fits {
            longer.iter_mut().for_each(|waiting| *waiting += bytes);
            *since = from.min(*since);
        }
        fits
    });
    // Tables that are built at once begin their handovers earlier than if they took turns.
    let early = 2 * at_once * all.iter().map(|one| one.bytes).max().unwrap_or(0);
    let waiting_bytes = room.min(waiting.into_iter().max().unwrap_or(0) + early);
    let bytes = if all.is_empty() { 0 } else { waiting_bytes + extra };
    HandoverPlan { handovers: all, waiting_bytes, bytes }
}

/// A table of pawns alone gets none, because its promotions leave an inner pawn.
fn possible(tables: &[Material]) -> Vec<Handover> {
    let places: HashMap<_, _> = tables.iter().copied().zip(0..).collect();
    let mut all = Vec::new();
    for (place, &table) in
        tables.iter().enumerate().filter(|(_, table)| table.pawns() < table.men())
    {
        for turn in Color::ALL.into_iter().filter(|&turn| table.count(turn, Role::Pawn) > 0) {
            let to = PawnSide { table, turn };
            let bytes = memory::handed_bytes(&Order::of(table), &to.handed_order(ROLES[0]));
            all.extend(ROLES.into_iter().filter_map(|role| {
                let from = to.handed_order(role).material().table();
                Some(Handover { from, to, role, bytes, places: [*places.get(&from)?, place] })
            }));
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    fn five_men() -> Vec<Material> {
        let mut tables = Material::all(5);
        tables.retain(|table| table.men() == 5);
        tables.sort_by_cached_key(|&table| building_order(table));
        tables
    }

    #[test]
    fn a_table_of_five_men_follows_those_that_it_promotes_into() {
        assert!(possible(&five_men()).iter().all(|one| one.places[0] < one.places[1]));
    }

    #[test]
    fn what_waits_fits_the_room_and_a_little_room_serves_most_handovers() {
        let tables = five_men();
        let all = possible(&tables).len();
        assert_eq!(plan(&tables, [2, 2], 0).handovers.len(), 0);
        assert_eq!(plan(&tables, [2, 2], usize::MAX / 2).handovers.len(), all);
        let HandoverPlan { handovers: planned, waiting_bytes, bytes } =
            plan(&tables, [2, 2], 600 << 20);
        assert!(bytes <= 600 << 20 && 2 * planned.len() > all);
        for place in (0..tables.len()).step_by(10) {
            let waiting =
                planned.iter().filter(|one| (one.places[0]..one.places[1]).contains(&place));
            let by_side: HashMap<_, _> = waiting.map(|one| (one.to, one.bytes)).collect();
            assert!(by_side.values().sum::<usize>() <= waiting_bytes);
        }
    }
}
