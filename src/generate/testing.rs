//! Tables for tests, right and wrong.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, OnceLock};

use antitb_rules::{Color, Material, Position, Rules, Wdl};
use antitb_support::simd::Simd;
use antitb_tables::format::{Kind, Spot};
use antitb_tables::index::{Key, Layout, Order, Rows};
use antitb_tables::planes::{Solved, Workers};
use antitb_tables::{Error, Tablebase};

use crate::counting::histogram::Bin;
use crate::counting::zugzwangs::Zugzwangs;
use crate::encode::Symbols;
use crate::metric::Metric;
use crate::one_table::build_with;
use crate::planning::plan::Generator;
use crate::scratch::Scratch;
use crate::solving::cache::TableCache;
use crate::solving::dtw::Dtw;
use crate::solving::dtz::Dtz;
use crate::solving::measure::{EarlyEnd, Measure};
use crate::solving::stage::{SliceSpace, Stage};
use crate::solving::task::TableTask;
use crate::storing::checkpoint::{Schedule, TableCheckpoint};
use crate::storing::stored_values::StoredValues;

/// Every table of up to `men` men, which is three at most.
pub fn tables(men: usize) -> &'static Tablebase {
    static SETS: [OnceLock<Tablebase>; 4] = [const { OnceLock::new() }; 4];
    SETS[men].get_or_init(|| {
        // A static is never dropped, so the folder lies beside the test binary and is used again.
        let folder = std::env::current_exe().unwrap().with_extension(format!("{men}-men"));
        generate(&folder, Rules::Lichess, men)
    })
}

/// The same with their DTW files.
pub fn tables_with_dtw(men: usize) -> &'static Tablebase {
    static SETS: [OnceLock<Tablebase>; 4] = [const { OnceLock::new() }; 4];
    SETS[men].get_or_init(|| {
        let folder = std::env::current_exe().unwrap().with_extension(format!("{men}-men-dtw"));
        let generator = Generator::new(&folder, Rules::Lichess).dtw(true);
        generator.plan(&Material::all(men)).unwrap().run(|_| ()).unwrap();
        Tablebase::open(folder, Rules::Lichess)
    })
}

/// Builds every table of up to `men` men in a folder, and opens it.
pub fn generate(folder: &Path, rules: Rules, men: usize) -> Tablebase {
    Generator::new(folder, rules).plan(&Material::all(men)).unwrap().run(|_| ()).unwrap();
    Tablebase::open(folder, rules)
}

/// Writes a table whose checksums, digest and counts are right, but in which one value that a file
/// of this kind stores is wrong. Returns that position. The smaller tables must be in `folder`.
pub fn write_with_one_wrong_value(
    folder: &Path,
    rules: Rules,
    material: Material,
    spoiled_kind: Kind,
) -> Position {
    let (material, spoiled) = (material.table(), Mutex::new(None));
    let spoil = |first: Key, turn: Color, symbols: &mut Symbols| {
        let (mut spoiled, is_result) = (spoiled.lock().unwrap(), spoiled_kind == Kind::Wdl);
        // Any other change of result can leave a win without a move, which the prober refuses.
        let may_change = |(_, symbol, run): &(bool, u16, Range<usize>)| {
            run.len() > 1
                && if is_result { *symbol == Wdl::Win.index() as u16 } else { *symbol > 0 }
        };
        let Some((_, symbol, run)) = symbols.runs().find(may_change).filter(|_| spoiled.is_none())
        else {
            return;
        };
        let (word, bits) = &mut symbols.words[run.start + run.len() / 2];
        let (word, square) = (*word, bits.trailing_zeros());
        *bits ^= 1 << square;
        symbols.words.push((word, 1 << square));
        symbols.runs.push((if is_result { Wdl::Draw.index() as u16 } else { symbol + 2 }, 1));
        let key = Spot::shard_part(first) | Spot::from_bits(word | square).parts().0;
        *spoiled = Some(Order::of(material).position(key, turn));
    };
    let metric = if spoiled_kind == Kind::Dtw { Metric::Dtw } else { Metric::Dtz };
    let file = metric.kinds().iter().position(|&kind| kind == spoiled_kind).unwrap();
    let edit = &|first, values: &mut StoredValues| {
        for turn in Color::ALL {
            spoil(first, turn, &mut values.0[turn as usize][file]);
        }
    };
    let build = |task: &TableTask<'_>, checkpoint: &TableCheckpoint<'_>| {
        let layout = &Layout::new(Order::of(material));
        match metric {
            Metric::Dtz => {
                build_with(task, layout, checkpoint, &Edited(Dtz::new(task, layout)?, edit))
            }
            Metric::Dtw => {
                build_with(task, layout, checkpoint, &Edited(Dtw::new(task, layout.order())?, edit))
            }
        }
    };
    rebuild(folder, rules, (material, metric), (1, usize::MAX), &|_| false, build);
    spoiled.into_inner().unwrap().expect("the table stores a value of this kind")
}

/// A measure that solves as another does, but edits what the files store of each block. The edit
/// gets the block's first key.
struct Edited<'a, M>(M, &'a (dyn Fn(Key, &mut StoredValues) + Sync));

impl<M: Measure> Measure for Edited<'_, M> {
    type Values = M::Values;

    fn new_values(rows: usize) -> M::Values {
        M::new_values(rows)
    }

    fn look_ahead(
        &self,
        stage: Stage<'_>,
        solved: [&dyn Solved<M::Values>; 2],
        new: [Option<&mut M::Values>; 2],
        space: &mut SliceSpace,
    ) -> Result<Vec<Bin>, EarlyEnd> {
        self.0.look_ahead(stage, solved, new, space)
    }

    fn enter_values(
        &self,
        stage: Stage<'_>,
        turn: Color,
        values: &mut M::Values,
    ) -> io::Result<()> {
        self.0.enter_values(stage, turn, values)
    }

    fn pick_stored(
        &self,
        stage: Stage<'_>,
        chunk: Rows,
        take: impl Fn(Rows, StoredValues) -> io::Result<()>,
    ) -> io::Result<Zugzwangs> {
        self.0.pick_stored(stage, chunk, |block, mut values| {
            self.1(stage.region.layout.key(block.first()), &mut values);
            take(block, values)
        })
    }
}

/// Builds a table with so many threads and bytes of scratch, and leaves its checkpoint.
pub(crate) fn rebuild(
    folder: &Path,
    rules: Rules,
    (material, metric): (Material, Metric),
    (threads, scratch): (usize, usize),
    schedule: Schedule<'_>,
    build: impl Fn(&TableTask<'_>, &TableCheckpoint<'_>) -> Result<(), Error> + Sync,
) {
    let workers = Workers { simd: Simd::detect(), parallel: threads > 1 };
    let cache = &TableCache::new(folder, rules, workers.simd);
    cache.resize(1 << 30, 1 << 30);
    let task = TableTask {
        material,
        metric,
        rules,
        folder,
        cache,
        handovers: &Default::default(),
        workers,
        threads,
        scratch: &Scratch::new(folder, scratch),
        progress: &|_| (),
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let checkpoint = TableCheckpoint::new(folder, (material, metric), rules, schedule);
    pool.install(|| build(&task, &checkpoint)).unwrap();
}
