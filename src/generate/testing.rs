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
use crate::checkpoint::{Checkpoint, Schedule};
use crate::collector::Edit;
use crate::encode::Symbols;
use crate::plan::Generator;
use crate::scratch::Scratch;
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
    let (material, spoiled) = (material.table(), Mutex::new(None));
    let edit = |kind: Kind, first: Key, turn: Color, symbols: &mut Symbols| {
        let mut spoiled = spoiled.lock().unwrap();
        // Any other change of result can leave a win without a move, which the prober refuses.
        let mut may_change = symbols
            .0
            .iter_mut()
            .filter(|((_, symbol), _)| dtz || *symbol == Wdl::Win.index() as u16);
        let Some((&(hint, symbol), words)) = may_change.find(|(_, words)| words.len() > 1) else {
            return;
        };
        if (kind == Kind::Dtz) != dtz || spoiled.is_some() {
            return;
        }
        let (middle, draw) = (words.len() / 2, Wdl::Draw.index() as u16);
        let (word, square) = (words[middle].0, words[middle].1.trailing_zeros());
        words[middle].1 ^= 1 << square;
        let wrong = if dtz { symbol + 2 } else { draw };
        symbols.0.entry((hint, wrong)).or_default().push((word, 1 << square));
        let key = Spot::shard_part(first) | Spot::from_bits(word | square).parts().0;
        *spoiled = Some(Order::of(material).position(key, turn));
    };
    rebuild(folder, rules, material, (1, usize::MAX), &|_| false, Some(&edit));
    spoiled.into_inner().unwrap().expect("the table stores a value of this kind")
}

/// Builds a table with so many threads and bytes of scratch, and leaves its checkpoint.
pub(crate) fn rebuild(
    folder: &Path,
    rules: Rules,
    material: Material,
    (threads, scratch): (usize, usize),
    schedule: Schedule<'_>,
    edit: Option<Edit<'_>>,
) {
    let workers = Workers { simd: Simd::detect(), parallel: threads > 1 };
    let cache = TableCache::new(folder, rules, workers.simd, 1 << 30);
    let request = Request {
        material,
        rules,
        folder,
        source: &|half| cache.get(half),
        open: &|table| cache.open(table),
        workers,
        threads,
        scratch: &Scratch::new(folder, scratch),
        progress: &|_| (),
        checkpoint: &Checkpoint::new(folder, material, rules, schedule),
        edit,
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| table::build(&request)).unwrap();
}
