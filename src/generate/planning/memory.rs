//! The least memory in which a table can be built, which is called its *floor*.
//!
//! The floor is what must be at hand all at once: the planes of the slices being solved, the slices
//! that their pawns can reach, and the smaller tables that captures lead to. Memory beyond the floor
//! saves writing to temporary files, and unpacking a table twice.

use antitb_rules::{Color, Material, Role};
use antitb_tables::index::{Layout, Order, SlotKind};
use antitb_tables::planes::{
    Captures, DepthRow, Depths, Grid, Half, Plane, Values, WordSet, Workspace, has_bare_pawns,
};
use antitb_tables::unpack::peak_bytes;

use super::estimate;
use super::promoting::{Promoting, new_piece};
use super::waves::REACH;
use crate::metric::Metric;

/// Regions of up to so many rows, those of two outer pieces, go one to a thread. That spares the
/// threads from meeting after each ply. Larger ones would take too much memory for each.
const SMALL_REGION: usize = 64 * 64;
/// Further threads share regions, so that the floor stops growing with them.
const MOST_LANES: usize = 16;
/// Tables of up to so many men are built, and unpacked, side by side.
pub(crate) const SMALL_MEN: usize = 5;
/// Larger ones read large tables, and so only this many at once.
const LARGE_LOADING_LANES: usize = 2;

/// For the program itself.
const BASE_BYTES: usize = 12 << 20;
/// For the lists of one block, and the encoder of one shard.
const BYTES_PER_THREAD: usize = 6 << 20;
/// The cache has room for all small tables that one table reads, up to so much.
const MOST_LEAST_CACHE: usize = 64 << 20;
/// Twice what the allocator was seen to hold back for NNPvPP.
const MOST_HELD_BACK: usize = 64 << 20;
/// For a slice's entry in its list, and what the allocator adds to its planes. With many pawns a
/// slice is a single row, so this counts.
const BYTES_PER_SLICE: usize = 384;
/// What is spilled keeps its entry in a map, in memory.
const BYTES_PER_SPILLED: usize = 64;
/// A large slice spills about one set for so many rows: some hundred plies for each chunk.
const ROWS_PER_SPILLED_SET: usize = 3;
/// Seven men have files of gigabytes, whose shards the system's own cache serves well enough.
const MOST_KEPT_SHARDS: usize = 256 << 20;
/// An iteration has so many sets of words for each row.
const WORD_SETS: usize = 5;
/// The most of a DTW file that is kept while it is read: the shards that one block leads to.
pub(crate) const KEPT_DEPTH_SHARDS: usize = 2 << 20;
/// For depths, a thread also holds a block's rows and look-ups, and a chunk's sets and symbols.
const DEPTH_BYTES_PER_THREAD: usize = 24 << 20;

pub(crate) fn is_small_region(rows: usize) -> bool {
    rows <= SMALL_REGION
}

/// How many regions of so many rows some threads have in hand at once.
pub(crate) fn lanes(rows: usize, threads: usize) -> usize {
    if is_small_region(rows) { threads.min(MOST_LANES) } else { 1 }
}

/// How many smaller tables they read at once.
pub(crate) fn loading_lanes(material: Material, threads: usize) -> usize {
    if material.men() <= SMALL_MEN { threads } else { threads.min(LARGE_LOADING_LANES) }
}

/// The most of a WDL file that is kept while it is unpacked.
pub(crate) fn kept_shards(table: Material) -> usize {
    (2 * estimate::disk(table, Metric::Dtz) as usize).clamp(1 << 20, MOST_KEPT_SHARDS)
}

/// The least memory for a table on so many threads.
pub(crate) fn floor(material: Material, threads: usize) -> u64 {
    let smaller = &SmallerTables::of(material);
    (BASE_BYTES + smaller.held_back() + working(material, smaller, threads)) as u64
        + smaller.least_cache()
        + least_scratch(material)
}

/// The same for its depths.
pub(crate) fn depth_floor(material: Material, threads: usize) -> u64 {
    let (order, smaller) = (&Order::of(material), SmallerTables::of(material));
    let (lanes, rows) = (lanes_of_families(order, threads), slice_rows(order));
    let planes =
        Workspace::bytes(rows) + Plane::bytes(rows) + (WORD_SETS + 1) * rows * size_of::<WordSet>();
    let ahead = slices_ahead(order) * (rows * size_of::<DepthRow>() + BYTES_PER_SLICE);
    // Each table that a pawn promotes to has its file open, and its results at hand.
    let promoted =
        material.dependencies().into_iter().filter(|table| table.men() == material.men());
    let both = if material.is_symmetric() { 2 } else { 1 };
    let files = both * promoted.map(|table| Grid::bytes(&Order::of(table))).sum::<usize>()
        + (1 + Role::PIECES.len() * material.pawns()) * KEPT_DEPTH_SHARDS;
    let working = peak_bytes(order) + kept_shards(material) + files + lanes * (planes + ahead);
    // The halves in hand may all have left the cache, which then fills with others.
    let halves: usize =
        halves_read(order).iter().map(|half| Depths::bytes(&Order::of(half.table))).sum();
    // The allocator holds back some of those too. Without this, KRPvBN was 5 MiB over.
    let held_back = smaller.held_back() + (halves / 2).min(2 * MOST_HELD_BACK);
    (BASE_BYTES + held_back + working + halves + threads * DEPTH_BYTES_PER_THREAD) as u64
        + smaller.least_cache()
        + least_scratch(material)
        + least_depth_cache(material)
}

/// Room for the depths of the small tables from which those that are read are worked out.
pub(crate) fn least_depth_cache(material: Material) -> u64 {
    let smallest =
        Material::closure([material]).into_iter().filter(|table| table.men() + 1 < material.men());
    smallest.map(|table| (Color::ALL.len() * Depths::bytes(&Order::of(table))) as u64).sum()
}

/// The halves that captures lead to, in the table or after a promotion.
pub(crate) fn halves_read(order: &Order) -> Vec<Half> {
    let promoting = Color::ALL.into_iter().flat_map(|turn| Promoting::all(order, turn));
    let promoted = promoting.flat_map(|pawns| Role::PIECES.map(|role| pawns.order(order, role)));
    let mut halves = Vec::new();
    for order in promoted.chain([order.clone()]) {
        halves.extend(Color::ALL.into_iter().flat_map(|turn| Captures::halves(&order, turn)));
    }
    halves.sort_unstable_by_key(|half| (half.table, half.turn));
    halves.dedup();
    halves
}

/// The smaller tables that are read for a table, or for its promotions.
struct SmallerTables(Vec<Order>);

impl SmallerTables {
    fn of(material: Material) -> SmallerTables {
        let is_smaller = |table: &Material| table.men() < material.men();
        let (mut tables, promoted): (Vec<_>, Vec<_>) =
            material.dependencies().into_iter().partition(is_smaller);
        tables.extend(promoted.into_iter().flat_map(Material::dependencies).filter(is_smaller));
        tables.sort();
        tables.dedup();
        SmallerTables(tables.into_iter().map(Order::of).collect())
    }

    /// Room for the largest of them, beside some small ones.
    fn least_cache(&self) -> u64 {
        let largest = self.0.iter().map(Grid::bytes).max().unwrap_or(0);
        (largest + self.cache_for_all().min(MOST_LEAST_CACHE)) as u64
    }

    /// The allocator keeps what a full cache drops, for the thread that made it. Two threads may
    /// each have made a table that is read again.
    fn held_back(&self) -> usize {
        (2 * self.cache_for_all().saturating_sub(MOST_LEAST_CACHE)).min(MOST_HELD_BACK)
    }

    /// About what a cache takes that drops none of them.
    fn cache_for_all(&self) -> usize {
        3 * self.0.iter().map(Grid::bytes).sum::<usize>() / 2
    }

    /// The most that unpacking one of them holds, beside its result.
    fn unpacking(&self) -> usize {
        let passing = |order| peak_bytes(order) - Values::bytes(Layout::most_rows(order));
        self.0.iter().map(passing).max().unwrap_or(0)
    }
}

/// What all tables with fewer men that these depend on take, when they are unpacked.
pub(crate) fn smaller_bytes(tables: &[Material]) -> u64 {
    let mut smaller = Material::closure(tables.iter().copied());
    smaller.retain(|table| tables.iter().any(|own| table.men() < own.men()));
    smaller
        .into_iter()
        .map(|table| (Color::ALL.len() * Grid::bytes(&Order::of(table))) as u64)
        .sum()
}

/// The least room in the cache of smaller tables.
pub(crate) fn least_cache(material: Material) -> u64 {
    SmallerTables::of(material).least_cache()
}

/// Room for the packed sets of a small slice.
pub(crate) fn least_scratch(material: Material) -> u64 {
    let order = Order::of(material);
    Workspace::bytes(Layout::most_rows_beside(&order, order.outer_pawns()).min(SMALL_REGION)) as u64
}

/// What the work on one table holds itself.
fn working(material: Material, smaller: &SmallerTables, threads: usize) -> usize {
    let order = &Order::of(material);
    let loading =
        loading_lanes(material, threads) * smaller.unpacking().max(Captures::passing_bytes(order));
    let (mut held, mut peak) =
        (Layout::bytes(order) + spilled_entries(order) * BYTES_PER_SPILLED, 0);
    for turn in Color::ALL {
        let all = Promoting::all(order, turn).into_iter();
        let (kept, passing): (Vec<_>, Vec<_>) =
            all.map(|promoting| promotion(order, &promoting, threads, loading)).unzip();
        held += kept.iter().sum::<usize>();
        peak = peak.max(held + passing.into_iter().max().unwrap_or(0));
    }
    peak.max(held + views(order) + loading.max(solving(order, threads)))
        + threads * BYTES_PER_THREAD
}

/// The sets of a slice, the finished shards with their list, and the rows that wait for the rest of
/// their block, as they do where a slice is a single row.
fn spilled_entries(order: &Order) -> usize {
    let waiting = if slice_rows(order) == 1 { Layout::most_rows(order) } else { 0 };
    slice_rows(order) / ROWS_PER_SPILLED_SET + 2 * Layout::most_blocks(order) + waiting
}

fn views(order: &Order) -> usize {
    Color::ALL.map(|turn| Captures::view_bytes(order, turn)).concat().iter().sum()
}

fn slice_values(rows: usize) -> usize {
    Values::bytes(rows) + BYTES_PER_SLICE
}

/// What is handed over to one side of the table of some pawns, in the order `after` a promotion.
pub(crate) fn handed_bytes(before: &Order, after: &Order) -> usize {
    // With an inner pawn the slices are joined into a copy.
    let copies = if before.has_inner_pawn() { 2 } else { 1 };
    Layout::bytes(after) + copies * promoted_values(before, after)
}

fn promoted_values(before: &Order, order: &Order) -> usize {
    let slice = Layout::most_rows_beside(order, before.outer_pawns());
    // The new piece has the eight squares of a rank or, without pawns, the 28 of the edge.
    let squares = match order.kind(new_piece(order)) {
        SlotKind::Outer if order.has_pawns() => 8,
        SlotKind::Outer => 28,
        _ => 64,
    };
    (Layout::most_rows(order) * squares / 64).div_ceil(slice) * slice_values(slice)
}

/// What a table holds beyond its floor if it hands its values over: those of both sides in each
/// slice in hand.
pub(crate) fn handing_bytes(material: Material, threads: usize) -> usize {
    let order = &Order::of(material);
    lanes_of_families(order, threads) * Color::ALL.len() * slice_values(slice_rows(order))
}

/// What a promotion keeps, and what it holds besides while its tables are read.
fn promotion(
    before: &Order,
    promoting: &Promoting,
    threads: usize,
    loading: usize,
) -> (usize, usize) {
    let order = &promoting.order(before, Role::Queen);
    let slice = Layout::most_rows_beside(order, before.outer_pawns());
    let values = promoted_values(before, order);
    let is_bare = has_bare_pawns(order, !promoting.turn);
    let region = if is_bare { Layout::most_rows_beside(order, order.outer_pawns()) } else { slice };
    let decoding =
        lanes(region, threads) * Workspace::bytes(region) + kept_shards(order.material()) / 2;
    (
        Layout::bytes(order) + values,
        usize::from(is_bare) * values + views(order) + loading.max(decoding),
    )
}

/// The slices in hand, and those ahead of them.
fn solving(order: &Order, threads: usize) -> usize {
    let rows = slice_rows(order);
    // A small slice keeps the captures of both sides. With like pawns, some may be half the size.
    let may_be_small = is_small_region(rows / 2);
    let more_planes = usize::from(may_be_small) * Workspace::bytes(rows.min(SMALL_REGION));
    let planes = Workspace::bytes(rows) + more_planes + WORD_SETS * rows * size_of::<WordSet>();
    // The lookahead has a plane for quick wins, and one for the stalemates of bare pawns.
    let is_bare = Color::ALL.into_iter().any(|turn| !order.has_piece(turn));
    let for_pawns = (usize::from(order.has_pawns()) + usize::from(is_bare)) * Plane::bytes(rows);
    let ahead = slices_ahead(order) * slice_values(rows);
    lanes_of_families(order, threads) * (planes + for_pawns + ahead)
}

fn slice_rows(order: &Order) -> usize {
    Layout::most_rows_beside(order, order.outer_pawns())
}

/// For how many slices and sides to move a family keeps values. A wave has at most a slice for each
/// choice of ranks for all pawns but one.
fn slices_ahead(order: &Order) -> usize {
    let sides = Color::ALL.into_iter().filter(|&turn| order.has_pawn(turn)).count();
    (REACH + 1) * 6usize.pow(order.outer_pawns().saturating_sub(1) as u32) * sides
}

/// How many families are in hand at once.
fn lanes_of_families(order: &Order, threads: usize) -> usize {
    let families =
        order.outer_pawns().checked_sub(1).map_or(1, |others| 4 * 8usize.pow(others as u32));
    lanes(slice_rows(order), threads).min(families)
}
