//! What a table will cost, before it is built.

use antitb_rules::{Color, Material};
use antitb_tables::index::{Layout, Order};
use antitb_tables::planes::{Captures, Grid, Plane, Row};
use antitb_tables::unpack::peak_bytes;

use crate::successors::halves_read_by;

/// Averages over built tables, for up to four men and for more, by 0, 1, 2 and more pawns. Single
/// tables vary severalfold.
type Averages = [[f64; 4]; 2];

const NANOSECONDS_PER_PLACEMENT: Averages = [[6.0, 12.0, 20.0, 25.0], [3.0, 7.0, 12.0, 20.0]];
const BITS_PER_PLACEMENT: Averages = [[0.05, 0.1, 0.2, 0.1], [0.02, 0.04, 0.08, 0.1]];
/// What even the smallest pair of files is taken to need.
const HEADER_BYTES: u64 = 512;

// Allowances of memory. Larger ones refuse more tables that would fit; smaller ones let a run pass
// its limit.

/// About so many planes of a slice are alive while a thread solves it.
const PLANES_PER_SLICE: usize = 24;
/// For the encoder of one shard.
const BYTES_PER_THREAD: usize = 8 << 20;
/// Encoded shards wait in memory, and may come to so many times the average.
const DISK_MARGIN: usize = 4;
/// For the program itself.
const BASE_BYTES: usize = 16 << 20;

/// The placements that the solver visits, with both sides to move.
fn placements(material: Material) -> f64 {
    (Color::ALL.len() * Row::BITS) as f64 * Layout::most_rows(&Order::of(material)) as f64
}

fn average(averages: Averages, material: Material) -> f64 {
    averages[usize::from(material.men() > 4)][material.pawns().min(3)]
}

/// Seconds on one core.
pub(crate) fn seconds(material: Material) -> f64 {
    placements(material) * average(NANOSECONDS_PER_PLACEMENT, material) * 1e-9
}

/// Bytes of both files.
pub(crate) fn disk(material: Material) -> u64 {
    (placements(material) * average(BITS_PER_PLACEMENT, material) / 8.0) as u64 + HEADER_BYTES
}

/// Peak bytes in the worst case, in which the fifty-move rule changes values in every table.
pub(crate) fn memory(material: Material, threads: usize) -> u64 {
    let order = Order::of(material);
    let views: usize = Color::ALL.map(|turn| Captures::bytes(&order, turn, true)).iter().sum();
    let held = Layout::bytes(&order) + views + smaller_tables(material) + promotions(&order);

    // One promotion table is unpacked at a time, beside the smaller tables that it needs.
    let read = halves_read_by(material).into_iter().map(|half| half.table);
    let promoted = read.filter(|table| table.men() == material.men());
    let loading = promoted.map(|table| peak_bytes(&Order::of(table), true) + smaller_tables(table));

    let encoding = threads * BYTES_PER_THREAD + DISK_MARGIN * disk(material) as usize;
    (held + loading.max().unwrap_or(0).max(solving(&order, threads) + encoding) + BASE_BYTES) as u64
}

/// The grids that a table's captures lead to.
fn smaller_tables(material: Material) -> usize {
    let read = halves_read_by(material).into_iter().map(|half| half.table);
    let smaller = read.filter(|table| table.men() < material.men()).map(Order::of);
    smaller.map(|order| Grid::bytes(&order, true) + Layout::bytes(&order)).sum()
}

fn outer_pawns(order: &Order) -> usize {
    order.outer_men().iter().filter(|man| man.is_pawn()).count()
}

/// The best promotions. A pawn is on its seventh rank in one row out of six.
fn promotions(order: &Order) -> usize {
    if outer_pawns(order) == 0 {
        0
    } else {
        Grid::bytes(order, true) * order.material().pawns() / 6
    }
}

/// The solver's own planes.
fn solving(order: &Order, threads: usize) -> usize {
    let (rows, outer_pieces) =
        (Layout::most_rows(order), order.outer_men().len() - outer_pawns(order));
    let (plane, half) = (Plane::bytes(rows), Grid::bytes(order, true));
    if outer_pawns(order) == 0 {
        // Each side has its values and its forced positions. Half a plane is for all the rest.
        return 2 * (half + plane) + plane / 2;
    }
    // Values stay for three waves, which are at most half of the slices, for two sides. Where
    // slices are single rows, parts of shards wait for the others.
    let slice = Plane::bytes(rows.min(64usize.pow(outer_pieces as u32)));
    let waiting = if outer_pieces == 0 { 2 * half } else { 0 };
    half + (PLANES_PER_SLICE * slice * threads).min(half) + waiting
}

/// What keeping one half adds to [`memory`]. Without pawns it is the solver's own planes; with them
/// it is all slices, and then their copy as one grid.
pub(crate) fn kept_bytes(material: Material) -> u64 {
    if material.pawns() == 0 { 0 } else { 2 * Grid::bytes(&Order::of(material), true) as u64 }
}

/// The memory that this process can have, where the system tells.
pub(crate) fn system_memory() -> Option<u64> {
    let report = std::fs::read_to_string("/proc/meminfo").ok()?;
    let available = report.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
    let available = available.trim().strip_suffix(" kB")?.parse::<u64>().ok()? << 10;
    let container = std::fs::read_to_string("/sys/fs/cgroup/memory.max").ok();
    let limit = container.and_then(|limit| limit.trim().parse().ok());
    Some(limit.map_or(available, |limit| available.min(limit)))
}
