//! What a table will cost, before it is built.

use antitb_rules::{Color, Material};
use antitb_tables::index::{Layout, Order};
use antitb_tables::planes::{Captures, Grid, Plane};
use antitb_tables::unpack::peak_bytes;

use super::library::halves_read_by;

/// The placements that the solver visits, with both sides to move.
fn placements(material: Material) -> f64 {
    2.0 * 4096.0 * Layout::most_rows(&Order::of(material)) as f64
}

/// Averages over built tables, by the number of pawns. Single tables vary severalfold.
fn by_pawns(material: Material, up_to_four_men: [f64; 4], more_men: [f64; 4]) -> f64 {
    (if material.men() <= 4 { up_to_four_men } else { more_men })[material.pawns().min(3)]
}

/// Seconds on one core.
pub(super) fn seconds(material: Material) -> f64 {
    placements(material)
        * by_pawns(material, [6.0, 12.0, 20.0, 25.0], [3.0, 7.0, 12.0, 20.0])
        * 1e-9
}

/// Bytes of both files.
pub(super) fn disk(material: Material) -> u64 {
    (placements(material) * by_pawns(material, [0.05, 0.1, 0.2, 0.1], [0.02, 0.04, 0.08, 0.1])
        / 8.0) as u64
        + 512
}

/// Peak bytes in the worst case, in which the fifty-move rule changes values in every table.
pub(super) fn memory(material: Material, threads: usize) -> u64 {
    let order = Order::of(material);
    let (rows, outer_pawns) = (Layout::most_rows(&order), material.pawns().min(order.outer()));
    let grid = |material: Material| {
        Grid::bytes(&Order::of(material), true) + Layout::bytes(&Order::of(material))
    };

    let read = halves_read_by(material);
    let (promoted, smaller): (Vec<_>, Vec<_>) =
        read.iter().map(|half| half.table).partition(|table| table.men() == material.men());
    let views: usize = Color::ALL.map(|turn| Captures::bytes(&order, turn, true)).iter().sum();
    let held = Layout::bytes(&order) + views + smaller.into_iter().map(grid).sum::<usize>();

    // One promotion table is unpacked at a time, beside the smaller tables that it needs.
    let loading = promoted.into_iter().map(|table| {
        let smaller =
            halves_read_by(table).into_iter().filter(|half| half.table.men() < table.men());
        peak_bytes(&Order::of(table), true) + smaller.map(|half| grid(half.table)).sum::<usize>()
    });
    let loading = loading.max().unwrap_or(0);

    let plane = Plane::bytes(rows);
    let (promotions, solving) = if outer_pawns == 0 {
        (0, 10 * plane + plane / 2)
    } else {
        // Values stay for three steps of advance, which is at most half of the slices. Each thread
        // has about 24 planes of a slice, and pieces of shards wait where slices are single rows.
        let slice = Plane::bytes(rows.min(1 << (6 * (order.outer() - outer_pawns))));
        let waiting = if outer_pawns == order.outer() { 8 * plane } else { 0 };
        (
            4 * plane * material.pawns().min(6) / 6,
            4 * plane + (24 * slice * threads).min(4 * plane) + waiting,
        )
    };
    let encoding = threads * (8 << 20) + 4 * disk(material) as usize;
    (held + promotions + loading.max(solving + encoding) + (16 << 20)) as u64
}

/// What keeping one half adds to that. Without pawns it is the solver's own planes.
pub(super) fn kept_bytes(material: Material) -> u64 {
    if material.pawns() == 0 { 0 } else { 2 * Grid::bytes(&Order::of(material), true) as u64 }
}

/// The memory that this process can have, where the system tells.
pub(super) fn system_memory() -> Option<u64> {
    let report = std::fs::read_to_string("/proc/meminfo").ok()?;
    let available = report.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
    let available = available.trim().strip_suffix(" kB")?.parse::<u64>().ok()? << 10;
    let container = std::fs::read_to_string("/sys/fs/cgroup/memory.max").ok();
    Some(
        container
            .and_then(|limit| limit.trim().parse().ok())
            .map_or(available, |limit| available.min(limit)),
    )
}
