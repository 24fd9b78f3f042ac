//! Unpacking in pieces, against the same tables read from their files.

use antitb_generate::Generator;
use antitb_rules::Rules;
use antitb_rules::testing::random_position;
use tempfile::TempDir;

use super::*;
use crate::Tablebase;
use crate::index::Order;

/// Enough for any table of four men to grow hot and be unpacked.
const MOST_PROBES: usize = 1_000_000;

fn build<const N: usize>(rules: Rules, names: [&str; N]) -> (TempDir, [Material; N]) {
    let (folder, materials) =
        (tempfile::tempdir().unwrap(), names.map(|name| name.parse().unwrap()));
    Generator::new(folder.path(), rules).plan(&materials).unwrap().run(|_| ()).unwrap();
    (folder, materials)
}

fn table(tables: &Tablebase, material: Material) -> &Table {
    tables.prober.catalog.by_material(material).unwrap()
}

/// Probes random positions until the table is unpacked or given up, and then some more.
fn heat(tables: &Tablebase, material: Material, seed: u64) {
    let in_files = Tablebase::open(tables.folder(), tables.rules()).with_memory(0);
    let (mut rng, heat) = (fastrand::Rng::with_seed(seed), &table(tables, material).heat);
    let mut compare = || {
        let position = random_position([material, material.swapped()][rng.usize(..2)], &mut rng);
        assert_eq!(tables.wdl(&position).unwrap(), in_files.wdl(&position).unwrap(), "{position}");
    };
    let is_settled = || heat.has_stopped() || table(tables, material).is_unpacked();
    assert!((0..MOST_PROBES).inspect(|_| compare()).any(|_| is_settled()), "{material}");
    (0..5000).for_each(|_| compare());
}

/// Does a piece of the work if one is due, and gives way to the thread that claims memory.
fn offer(tables: &Tablebase, table: &Table) {
    tables.prober.cache.offer(&tables.prober.catalog, table);
    std::thread::yield_now();
}

#[track_caller]
fn assert_within_budget(tables: &Tablebase) {
    let grids = tables.tables().unwrap().into_iter().flat_map(|m| &table(tables, m).grids);
    let bytes: usize = grids.filter_map(|grid| Some(grid.get()?.values.held_bytes())).sum();
    let (counted, limit) =
        (tables.prober.cache.store.lock().unwrap().used, tables.prober.cache.limit);
    assert!(bytes <= counted && counted <= limit, "{bytes} {counted} {limit}");
}

#[test]
fn answers_are_the_same_before_while_and_after_probes_unpack_a_table() {
    for rules in [Rules::Lichess, Rules::Fics] {
        // Between them: cursed wins, bare pawns, promotions, and the same men on both sides.
        let (folder, materials) = build(rules, ["KBNvK", "BPvP", "RRvRR"]);
        let tables = &Tablebase::open(folder.path(), rules);
        // Each thread also does pieces of the others' tables.
        std::thread::scope(|scope| {
            for (seed, material) in (0..).zip(materials) {
                scope.spawn(move || heat(tables, material, seed));
            }
        });
        assert!(materials.iter().all(|&material| table(tables, material).is_unpacked()));
        assert_within_budget(tables);
    }
}

#[test]
fn a_piece_is_a_part_of_a_block_and_a_rest_follows_it() {
    let (folder, [material]) = build(Rules::Lichess, ["KRvBN"]);
    let tables = Tablebase::open(folder.path(), Rules::Lichess);
    assert!(material.dependencies().into_iter().all(|smaller| tables.preload(smaller).unwrap()));
    let table = table(&tables, material);
    let offers = (1..MOST_PROBES).find(|_| {
        offer(&tables, table);
        table.is_unpacked()
    });
    // For each side, a block's replies are one piece, and its values take two if it is full.
    let layout = Layout::new(Order::of(material));
    let blocks = layout.blocks(layout.rows());
    let pieces: usize = blocks.iter().map(|block| 1 + block.count().div_ceil(32)).sum();
    let pieces = Color::ALL.len() * pieces;
    assert!(offers.unwrap() > pieces * REST as usize, "{offers:?} for {pieces}");
}

#[test]
fn unpacked_tables_stay_within_the_budget() {
    let (folder, large) = build(Rules::Lichess, ["KQvRB", "KRvBN", "QRvBN", "KBNvK"]);
    let unpacked = [0, 1, 3, 8, 14, 17, 20, 64].map(|mebibytes: usize| {
        let tables = Tablebase::open(folder.path(), Rules::Lichess).with_memory(mebibytes << 20);
        heat(&tables, large[3], 1);
        assert_within_budget(&tables);
        let all = tables.tables().unwrap();
        let fitted = all.iter().filter(|&&material| tables.preload(material).unwrap()).count();
        assert_within_budget(&tables);
        (fitted, all.len())
    });
    assert_eq!((unpacked[0].0, unpacked[7].0), (0, unpacked[7].1));
    assert!(unpacked.iter().any(|&(fitted, all)| 0 < fitted && fitted < all));
}

#[test]
fn a_damaged_table_is_given_up_and_does_not_hold_up_others() {
    let (folder, [damaged, sound]) = build(Rules::Lichess, ["KRvN", "KBvN"]);
    let path = folder.path().join("KRvN.wdl");
    let mut bytes = std::fs::read(&path).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    // It is write-protected.
    std::fs::remove_file(&path).unwrap();
    std::fs::write(&path, bytes).unwrap();

    let tables = Tablebase::open(folder.path(), Rules::Lichess);
    let damaged_table = table(&tables, damaged);
    let mut offers = (0..MOST_PROBES).inspect(|_| offer(&tables, damaged_table));
    assert!(offers.any(|_| damaged_table.heat.has_stopped()) && !damaged_table.is_unpacked());
    heat(&tables, sound, 1);
    assert!(table(&tables, sound).is_unpacked());
    assert!(matches!(tables.preload(damaged), Err(Error::Damaged { .. })));
}
