//! The results of many rows.

use antitb_rules::Wdl;
use antitb_support::kernel;
use antitb_support::simd::{Simd, prefetch};

use super::level::Level;
use super::row_values::RowValues;
use crate::index::{Key, LocalRow, Rows, Symmetry};
use crate::planes::sets::packed::{Packed, PackedRow, SparsePlane};
use crate::planes::sets::plane::Plane;
use crate::planes::sets::row::Row;
use crate::planes::sets::word::Word;
use crate::planes::sets::workers::Workers;

/// Results as two planes, for what is lost and won in time. The fifty-move rule changes under one
/// value in a hundred, so those are listed apart.
///
/// A placement that is no position counts as won, so that no move into it gains anything.
///
/// ```
/// use antitb_rules::Wdl;
/// use antitb_tables::index::{Layout, Order};
/// use antitb_tables::planes::{Row, RowValues, Values};
///
/// let rows = Layout::new(Order::of("KvR".parse()?)).rows();
/// let (row, key) = (rows.local(rows.first()), 0x0009);
/// for wdl in Wdl::ALL {
///     let (mut values, mut results) = (Values::new(rows.count()), RowValues::lost());
///     results.set(&Row::FULL, wdl);
///     values.set(row, &results);
///     assert_eq!(values.wdl(row, key), wdl);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Values {
    pub(crate) not_lost: Plane,
    pub(crate) won: Plane,
    pub(crate) blessed: SparsePlane,
    pub(crate) cursed: SparsePlane,
}

/// Some rows of [`Values`] that one thread rewrites.
pub struct ValuesPart<'a> {
    first: LocalRow,
    not_lost: &'a mut [Row],
    won: &'a mut [Row],
    /// The blessed losses and cursed wins of all rows before, and of these rows after.
    before: [&'a SparsePlane; 2],
    after: [Packed; 2],
}

impl Values {
    /// So many rows of losses.
    pub fn new(rows: usize) -> Values {
        Values { not_lost: Plane::new(rows), won: Plane::new(rows), ..Values::default() }
    }

    /// So many rows that are yet to be set. That spares clearing them.
    pub fn unset(rows: usize) -> Values {
        let mut values = Values::default();
        values.not_lost.reuse(rows);
        values.won.reuse(rows);
        values
    }

    /// The values of a whole table, from those of all its slices in order.
    pub fn joined(mut slices: Vec<(Rows, Values)>) -> Values {
        let mut all = Values::unset(slices.iter().map(|(rows, _)| rows.count()).sum());
        let mut found = RowValues::won();
        for (rows, Values { not_lost, won, blessed, cursed }) in &mut slices {
            let (before, after) = ([&*blessed, cursed], Default::default());
            let part = ValuesPart { first: LocalRow(0), not_lost, won, before, after };
            for row in rows.iter() {
                part.read(rows.local(row), &mut found);
                all.set(row.in_whole_table(), &found);
            }
        }
        all
    }

    pub(crate) async fn in_pieces(rows: usize) -> Values {
        let (not_lost, won) = (Plane::in_pieces(rows).await, Plane::in_pieces(rows).await);
        Values { not_lost, won, ..Values::default() }
    }

    /// The memory of so many rows, but for the values that the fifty-move rule changes.
    pub fn bytes(rows: usize) -> usize {
        2 * Plane::bytes(rows)
    }

    /// The memory that these values hold.
    pub fn held_bytes(&self) -> usize {
        Values::bytes(self.won.len()) + self.blessed.held_bytes() + self.cursed.held_bytes()
    }

    /// Whether any row has a cursed win or a blessed loss.
    #[inline(always)]
    pub fn has_cursed(&self) -> bool {
        !(self.blessed.is_empty() && self.cursed.is_empty())
    }

    /// Whether one row has.
    #[inline(always)]
    pub fn has_cursed_in(&self, row: LocalRow) -> bool {
        self.has_cursed()
            && !(self.blessed.packed_row(row).words | self.cursed.packed_row(row).words).is_empty()
    }

    /// The plane that a level is in, but for the positions of the other.
    #[inline(always)]
    fn planes(&self, level: Level) -> (&[Row], Option<&SparsePlane>) {
        match level {
            Level::Blessed => (&self.not_lost, None),
            Level::Draw => (&self.not_lost, Some(&self.blessed)),
            Level::Cursed => (&self.won, Some(&self.cursed)),
            Level::Win => (&self.won, None),
        }
    }

    /// The positions whose images under `symmetry` lie in `row` and meet a level. They are put in
    /// `spare` if no plane has them as they are.
    #[inline(always)]
    pub fn row<'a>(
        &'a self,
        (row, symmetry): (LocalRow, Symmetry),
        level: Level,
        spare: &'a mut Row,
    ) -> &'a Row {
        match self.planes(level) {
            (plane, None) => plane[row].preimage(symmetry, spare),
            (plane, Some(exceptions)) => {
                *spare = flipped(&plane[row], exceptions.packed_row(row), symmetry);
                spare
            }
        }
    }

    /// Starts to bring a row into the processor's cache.
    #[inline(always)]
    pub(crate) fn prefetch(&self, row: LocalRow) {
        self.not_lost[row].prefetch();
        self.won[row].prefetch();
    }

    /// The same for one word of it.
    #[inline(always)]
    pub(crate) fn prefetch_word(&self, row: LocalRow, i: Word) {
        prefetch(&self.not_lost[row][i]);
        prefetch(&self.won[row][i]);
    }

    /// The same for the row after this one, if there is any.
    #[inline(always)]
    pub(crate) fn prefetch_after(&self, row: LocalRow) {
        self.prefetch(LocalRow((row.0 + 1).min(self.won.len() - 1)));
    }

    /// The positions of one word that meet a level.
    #[inline(always)]
    pub(crate) fn word(&self, row: LocalRow, i: Word, level: Level) -> u64 {
        let (plane, exceptions) = self.planes(level);
        plane[row][i] ^ exceptions.map_or(0, |sparse| sparse.packed_row(row).word(i))
    }

    /// The same for 64 words from anywhere, which make up the row `gathered`.
    #[inline(always)]
    pub(crate) fn gather_words(
        &self,
        sources: &[(LocalRow, Word); 64],
        level: Level,
        gathered: &mut Row,
    ) {
        let (plane, exceptions) = self.planes(level);
        gathered.update(|i, _| plane[sources[i.index()].0][sources[i.index()].1]);
        if let Some(sparse) = exceptions {
            gathered.update(|i, bits| {
                let (row, word) = sources[i.index()];
                bits ^ sparse.packed_row(row).word(word)
            });
        }
    }

    /// The result of one position.
    #[inline(always)]
    pub fn wdl(&self, row: LocalRow, key: Key) -> Wdl {
        let met =
            usize::from(self.not_lost[row].holds(key)) + usize::from(self.won[row].holds(key));
        if self.has_cursed() && met == 1 { self.drawn_in_time(row, key) } else { Wdl::ALL[2 * met] }
    }

    #[inline(never)]
    fn drawn_in_time(&self, row: LocalRow, key: Key) -> Wdl {
        let holds = |level| self.word(row, Word::of_key(key), level) >> (key & 63) & 1;
        Wdl::ALL[1 + (holds(Level::Draw) + holds(Level::Cursed)) as usize]
    }

    /// Sets a row of new values. Rows must come in rising order.
    #[inline(always)]
    pub fn set(&mut self, row: LocalRow, values: &RowValues) {
        let mut exceptions = Default::default();
        store(row, values, [&mut self.not_lost[row], &mut self.won[row]], &mut exceptions);
        self.append(&exceptions);
    }

    /// Makes some positions of a row won. None of them may be cursed or blessed.
    #[inline(always)]
    pub fn raise_to_win(&mut self, row: LocalRow, positions: &Row) {
        self.not_lost[row] |= positions;
        self.won[row] |= positions;
    }

    fn append(&mut self, [blessed, cursed]: &[Packed; 2]) {
        self.blessed.extend(blessed);
        self.cursed.extend(cursed);
    }

    /// Lets `work` set every row of each part. Together the `parts` are all rows, in order.
    pub fn rewrite<T: Send>(
        &mut self,
        parts: &[Rows],
        workers: Workers,
        work: impl Fn(Rows, &mut ValuesPart<'_>) -> T + Sync,
    ) -> Vec<T> {
        let before = [&mut self.blessed, &mut self.cursed].map(std::mem::take);
        let planes = [&mut self.not_lost[..], &mut self.won];
        let results = workers.map_parts(parts, planes, |rows, first, [not_lost, won]| {
            let (before, after) = (before.each_ref(), Default::default());
            let mut part = ValuesPart { first, not_lost, won, before, after };
            (work(rows, &mut part), part.after)
        });
        results.iter().for_each(|(_, exceptions)| self.append(exceptions));
        results.into_iter().map(|(result, _)| result).collect()
    }

    /// Makes the row man the word man, and the other way round. These are all of the `rows`.
    pub fn exchange_inner_men(&mut self, rows: Rows, simd: Simd) {
        self.rewrite(&[rows], Workers::serial(simd), |rows, part| {
            let mut found = RowValues::won();
            kernel!(simd, exchange_inner_men, || for row in rows.iter() {
                part.read(rows.local(row), &mut found);
                found.update(
                    false,
                    #[inline(always)]
                    |_, row| row.swap_inner_men(),
                );
                part.set(rows.local(row), &found);
            });
        });
    }
}

impl ValuesPart<'_> {
    /// The place of a row in the part. It also prefetches the next, which is seldom in the cache.
    #[inline(always)]
    fn reach(&self, row: LocalRow) -> usize {
        let at = row.0 - self.first.0;
        for plane in [&*self.not_lost, self.won] {
            plane.get(at + 1).inspect(|next| next.prefetch());
        }
        at
    }

    /// Sets `values` to a row as it was.
    #[inline(always)]
    pub fn read(&self, row: LocalRow, values: &mut RowValues) {
        let (at, [not_lost, won]) = (self.reach(row), values.reset());
        not_lost.update(|i, _| self.not_lost[at][i]);
        won.update(|i, _| self.won[at][i]);
        for (sparse, wdl) in self.before.into_iter().zip(EXCEPTIONS) {
            if !sparse.packed_row(row).words.is_empty() {
                values.set(&sparse.packed_row(row).unpack(), wdl);
            }
        }
    }

    /// Sets a row to the worse of what it was and these `values`. Rows must come in rising order.
    #[inline(always)]
    pub fn lower(&mut self, row: LocalRow, values: &RowValues) {
        let at = self.reach(row);
        if values.has_cursed()
            || self.before.iter().any(|sparse| !sparse.packed_row(row).words.is_empty())
        {
            return self.lower_by_level(row, values);
        }
        for (plane, level) in [(&mut self.not_lost, Level::Blessed), (&mut self.won, Level::Win)] {
            plane[at] &= values.at_least(level);
        }
    }

    #[inline(always)]
    fn lower_by_level(&mut self, row: LocalRow, values: &RowValues) {
        let mut worse = RowValues::won();
        self.read(row, &mut worse);
        worse.update(
            values.has_cursed(),
            #[inline(always)]
            |level, worse| *worse &= values.at_least(level),
        );
        self.set(row, &worse);
    }

    /// Makes some positions of a row won, after it is set. None of them may be cursed or blessed.
    #[inline(always)]
    pub fn raise_to_win(&mut self, row: LocalRow, positions: &Row) {
        self.not_lost[row.0 - self.first.0] |= positions;
        self.won[row.0 - self.first.0] |= positions;
    }

    /// Sets a row. Rows must come in rising order.
    #[inline(always)]
    pub fn set(&mut self, row: LocalRow, values: &RowValues) {
        let at = self.reach(row);
        store(row, values, [&mut self.not_lost[at], &mut self.won[at]], &mut self.after);
    }
}

/// The preimage of a row in which some bits are flipped.
#[cold]
fn flipped(row: &Row, flips: PackedRow<'_>, symmetry: Symmetry) -> Row {
    let (mut row, mut spare) = (*row, Row::EMPTY);
    flips.iter().for_each(|(i, bits)| row[i] ^= bits);
    *row.preimage(symmetry, &mut spare)
}

const EXCEPTIONS: [Wdl; 2] = [Wdl::BlessedLoss, Wdl::CursedWin];

#[inline(always)]
fn store(
    row: LocalRow,
    values: &RowValues,
    [not_lost, won]: [&mut Row; 2],
    exceptions: &mut [Packed; 2],
) {
    not_lost.update(|i, _| values.at_least(Level::Blessed)[i]);
    won.update(|i, _| values.at_least(Level::Win)[i]);
    if values.has_cursed() {
        for (packed, wdl) in exceptions.iter_mut().zip(EXCEPTIONS) {
            packed.push(row, &values.exactly(wdl));
        }
    }
}
