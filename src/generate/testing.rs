//! Tables for tests, right and wrong.

use std::path::Path;
use std::sync::{Mutex, OnceLock};

use antitb_rules::{Color, Material, Position, Rules, Wdl};
use antitb_support::simd::Simd;
use antitb_tables::Tablebase;
use antitb_tables::format::{Kind, Spot};
use antitb_tables::index::{Key, Order};
use antitb_tables::planes::Workers;

use crate::cache::TableCache;
use crate::checkpoint::Checkpoint;
use crate::encode::Entry;
use crate::plan::Generator;
use crate::table::{self, Request};

/// Every table of up to `men` men, which is three at most.
pub fn tables(men: usize) -> &'static Tablebase {
    static SETS: [OnceLock<Tablebase>; 4] = [const { OnceLock::new() }; 4];
    SETS[men].get_or_init(|| {
        // A static is never dropped, so the folder lies beside the test binary and is used again.
        let folder = std::env::current_exe().unwrap().with_extension(format!("{men}-men"));
        generate(&folder, Rules::Lichess, men)
    })
}

/// Builds every table of up to `men` men in a folder, and opens it.
pub fn generate(folder: &Path, rules: Rules, men: usize) -> Tablebase {
    Generator::new(folder, rules).plan(&Material::all(men)).unwrap().run(|_| ()).unwrap();
    Tablebase::open(folder, rules)
}

/// Writes a table whose checksums, digest and counts are right, but in which one stored result, or
/// one stored distance, is wrong. Returns that position. The smaller tables must be in `folder`.
pub fn write_with_one_wrong_value(
    folder: &Path,
    rules: Rules,
    material: Material,
    dtz: bool,
) -> Position {
    let (material, workers) = (material.table(), Workers::serial(Simd::detect()));
    let (cache, spoiled) = (TableCache::new(folder, rules, &[]), Mutex::new(None));
    let edit = |kind: Kind, first: Key, turn: Color, entries: &mut [Entry]| {
        let mut spoiled = spoiled.lock().unwrap();
        if (kind == Kind::Dtz) != dtz || spoiled.is_some() || entries.is_empty() {
            return;
        }
        let entry = &mut entries[entries.len() / 2];
        let (key, hint) = entry.spot().parts();
        let draw = Wdl::Draw.index() as u16;
        let other_result = if entry.symbol() == draw { Wdl::Win.index() as u16 } else { draw };
        *entry = Entry::new(key, hint, if dtz { entry.symbol() + 2 } else { other_result });
        *spoiled = Some(Order::of(material).position(Spot::shard_part(first) | key, turn));
    };
    let source = |half| cache.get(half, workers);
    let request = Request {
        material,
        rules,
        source: &source,
        workers,
        keep: &[],
        progress: &|_| (),
        checkpoint: &Checkpoint::new(folder, material, rules, &|_| false),
        edit: Some(&edit),
    };
    table::solve(&request).unwrap().write(folder, material, rules).unwrap();
    spoiled.into_inner().unwrap().expect("the table stores a value of this kind")
}
