//! A *scan* shows every value of a built table, row by row.
//!
//! The files store no distance for a win, so a probe finds each by a search. For a whole table it is
//! many times quicker to solve the table again from those that it depends on. The digest in its file
//! then confirms that the values are the same.

use std::ops::ControlFlow;

use antitb_rules::{Color, Material};
use antitb_support::kernel;
use antitb_support::simd::Simd;
use antitb_tables::Error;
use antitb_tables::format::{Kind, Reader};
use antitb_tables::index::{Layout, Rows, TableRow};
use antitb_tables::planes::masks::valid;
use antitb_tables::planes::{Captured, Packed, PackedRow, Row, RowValues, Workers};

use crate::metric::Metric;
use crate::planning::memory;
use crate::planning::plan::{Generator, check_memory};
use crate::scratch::Scratch;
use crate::solving::cache::TableCache;
use crate::solving::dtz::Dtz;
use crate::solving::dtz::results::ChunkResults;
use crate::solving::measure::EarlyEnd;
use crate::solving::sets::SetId;
use crate::solving::slice::Recipient;
use crate::solving::stage::Stage;
use crate::solving::table::solve;
use crate::solving::task::TableTask;

/// Without a stated limit, the cache and the scratch each have at most this much beyond the least.
const SPARE_BYTES: u64 = 256 << 20;

/// Some positions of a row. A row with inner pawns comes in several parts.
pub struct ScannedRow<'a> {
    /// Which row.
    pub row: TableRow,
    /// The positions of this part.
    pub positions: Row,
    /// Whether the next may be long in coming.
    pub ends_chunk: bool,
    /// By side to move. Only what they say of those positions counts.
    pub sides: [ScannedSide<'a>; 2],
}

/// One side to move in a [`ScannedRow`].
pub struct ScannedSide<'a> {
    /// The positions without a capture.
    pub quiet: Row,
    /// The results.
    pub values: RowValues,
    /// Quiet positions by their `dtz`. A position that is in none is drawn, or is decided by a
    /// capture, a winning pawn move or threat, or a game that is over now or after a winning move.
    pub distances: Vec<(i32, PackedRow<'a>)>,
}

/// Looks at rows, on any thread, and says whether to go on.
pub type Visitor<'a> = &'a (dyn Fn(&ScannedRow<'_>) -> ControlFlow<()> + Sync);

/// Scans tables one after another, or side by side. The work runs on the current rayon pool.
pub struct Scanner<'a> {
    generator: &'a Generator,
    cache: TableCache<'a>,
    scratch: Scratch<'a>,
    workers: Workers,
    at_once: usize,
}

impl<'a> Scanner<'a> {
    /// One for any of these tables, beside so many bytes that each `takes` to look at. It has as many
    /// at once as threads and memory allow, up to `most_at_once`, and is refused if none fits.
    pub fn new(
        generator: &'a Generator,
        tables: &[Material],
        most_at_once: usize,
        takes: impl Fn(Material) -> u64,
    ) -> Result<Scanner<'a>, Error> {
        let needs = |table: Material| memory::floor(table, generator.threads) + takes(table);
        let largest = tables.iter().copied().max_by_key(|&table| needs(table));
        let each = largest.map_or(1, needs);
        let available = largest.map_or(Ok(each), |table| check_memory(generator, table, each))?;
        let at_once = most_at_once
            .min(generator.threads)
            .min((available / each).try_into().unwrap_or(usize::MAX));
        // The cache, the scratch and the allocator each get a share of the rest.
        let spare =
            ((available - at_once as u64 * each) / 3).min(generator.memory.unwrap_or(SPARE_BYTES));
        let most = |bytes: fn(Material) -> u64| {
            at_once as u64 * tables.iter().copied().map(bytes).max().unwrap_or(0)
        };
        let workers = Workers { simd: Simd::detect(), parallel: generator.threads > 1 };
        let cache = TableCache::new(&generator.folder, generator.rules, workers.simd);
        cache.resize(most(memory::least_cache) + spare, 0);
        let room = (most(memory::least_scratch) + spare).try_into().unwrap_or(usize::MAX);
        Ok(Scanner {
            generator,
            cache,
            scratch: Scratch::new(&generator.folder, room),
            workers,
            at_once,
        })
    }

    /// The threads and instructions that it uses.
    pub fn workers(&self) -> Workers {
        self.workers
    }

    /// How many tables it has room for at once.
    pub fn at_once(&self) -> usize {
        self.at_once
    }

    /// The table's WDL file.
    pub fn open(&self, table: Material) -> Result<Reader, Error> {
        self.cache.open(table, Kind::Wdl)
    }

    /// Shows `visit` all rows of the table in `layout`: `in_order`, which is then the same every
    /// time, or else as threads finish them.
    pub fn run(&self, layout: &Layout, in_order: bool, visit: Visitor<'_>) -> Result<(), Error> {
        let Generator { ref folder, rules, threads, .. } = *self.generator;
        let threads = threads.div_ceil(self.at_once);
        let (material, workers) = (layout.order().material(), self.workers);
        let reader = self.open(material)?;
        let task = &TableTask {
            material,
            metric: Metric::Dtz,
            rules,
            folder,
            cache: &self.cache,
            handovers: &Default::default(),
            workers,
            threads,
            scratch: &self.scratch,
            progress: &|_| (),
        };
        let measure = &Dtz::new(task, layout)?;
        let show = &|stage: Stage<'_>| {
            let lanes = if in_order { 1 } else { threads };
            workers.in_lanes(lanes, stage.chunks.to_vec(), |(), chunk| {
                show_chunk(measure, stage, chunk, visit)
            })
        };
        let counts = solve(task, layout, measure, Recipient::Scan { show, in_order })?;
        match counts.map(|counts| counts.histogram.digest()) {
            Some(digest) if digest != reader.digest() => {
                Err(reader.file().damaged("it does not follow from the tables that it depends on"))
            }
            _ => Ok(()),
        }
    }
}

fn show_chunk(
    measure: &Dtz,
    stage: Stage<'_>,
    chunk: Rows,
    visit: Visitor<'_>,
) -> Result<(), EarlyEnd> {
    let Stage { region, sets, in_stage, .. } = stage;
    let read = |turn| -> Result<_, EarlyEnd> {
        Ok((ChunkResults::read(sets, chunk, turn)?, sets.by_ply(chunk, turn, SetId::Won)?))
    };
    let sides = [read(Color::White)?, read(Color::Black)?];
    let mut sides = sides.each_ref().map(|(results, wins)| {
        (results.rows(), Vec::from_iter(wins.iter().map(|(ply, won)| (*ply, Packed::rows(won)))))
    });
    let (mut captured, mut solved) = (Captured::default(), RowValues::won());
    for row in chunk.iter() {
        let (at, placement) = (region.rows.local(row), region.layout.placement(row));
        let sides = kernel!(region.simd, scan_row, || [0, 1].map(
            #[inline(always)]
            |turn| {
                let ((results, wins), mut distances) = (&mut sides[turn], Vec::new());
                results.read(at, &mut solved, |ply, lost| distances.push((-i32::from(ply), lost)));
                for (ply, won) in wins {
                    distances.extend(won.next_up_to(at).map(|(_, won)| (i32::from(*ply), won)));
                }
                measure.captures[turn].evaluate(&placement, &mut captured);
                let Captured { quiet, values, .. } = &mut captured;
                values.update(
                    solved.has_cursed(),
                    #[inline(always)]
                    |level, values| *values |= &quiet.and(solved.at_least(level)),
                );
                ScannedSide { quiet: *quiet, values: values.clone(), distances }
            }
        ));
        let positions = valid(region.layout, row).and(in_stage);
        let ends_chunk = chunk.iter().next_back() == Some(row);
        if visit(&ScannedRow { row, positions, ends_chunk, sides }).is_break() {
            return Err(EarlyEnd::Enough);
        }
    }
    Ok(())
}
