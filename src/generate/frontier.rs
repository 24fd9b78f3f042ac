//! Which words a ply must look at. With these a ply costs in proportion to what the last one
//! changed, which keeps the long tail of plies cheap.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use antitb_rules::Color;
use antitb_tables::index::LocalRow;
use antitb_tables::planes::{Region, Row, Word, WordSet, all_if};

/// Up to so many words of a row are read singly, and more as a whole row. A lower bound reads more
/// memory that is not needed; a higher one does less on vectors.
const SPARSE: usize = 8;

/// A set of words for each row. Threads meet at the end of each step of a ply, so no access needs
/// an ordering.
struct WordSets(Vec<AtomicU64>);

impl WordSets {
    fn new(region: &Region<'_>, words: WordSet) -> WordSets {
        WordSets(region.rows.iter().map(|_| AtomicU64::new(words.0)).collect())
    }

    #[inline(always)]
    fn get(&self, row: LocalRow) -> WordSet {
        WordSet(self.0[row].load(Relaxed))
    }

    #[inline(always)]
    fn set(&self, row: LocalRow, words: WordSet) {
        self.0[row].store(words.0, Relaxed);
    }
}

/// The words in which some position has a successor that has changed.
pub(crate) struct DirtyWords {
    sets: WordSets,
    /// Whether several threads mark at once, which takes a slower instruction.
    is_shared: bool,
}

impl DirtyWords {
    /// At first these words of every row are dirty.
    pub(crate) fn new(region: &Region<'_>, words: WordSet, is_shared: bool) -> DirtyWords {
        DirtyWords { sets: WordSets::new(region, words), is_shared }
    }

    /// The dirty words of a row, which then is clean.
    #[inline(always)]
    pub(crate) fn take(&self, row: LocalRow) -> WordSet {
        let words = self.sets.get(row);
        if !words.is_empty() {
            self.sets.set(row, WordSet::EMPTY);
        }
        words
    }

    /// Marks the words from which a piece of `color` can move into the `changed` words of `row`.
    #[inline(always)]
    pub(crate) fn mark_predecessors(
        &self,
        region: &Region<'_>,
        row: LocalRow,
        changed: WordSet,
        color: Color,
    ) {
        let is_shared = self.is_shared;
        region.for_each_predecessor(
            row,
            changed,
            color,
            #[inline(always)]
            |row, words| {
                let marked = self.sets.get(row);
                if !is_shared {
                    self.sets.set(row, marked | words);
                } else if !(words & !marked).is_empty() {
                    self.sets.0[row].fetch_or(words.0, Relaxed);
                }
            },
        );
    }
}

/// The words that may still have an undecided position.
pub(crate) struct OpenWords(WordSets);

impl OpenWords {
    pub(crate) fn all(region: &Region<'_>) -> OpenWords {
        OpenWords(WordSets::new(region, WordSet::ALL))
    }

    #[inline(always)]
    pub(crate) fn get(&self, row: LocalRow) -> WordSet {
        self.0.get(row)
    }

    /// The positions that `undecided` gives in some `words` of a row, and the words that have any.
    /// The others are closed for good.
    #[inline(always)]
    pub(crate) fn positions(
        &self,
        row: LocalRow,
        words: WordSet,
        undecided: impl Fn(Word) -> u64,
    ) -> (Row, WordSet) {
        let mut found = Row::EMPTY;
        if words.len() > SPARSE {
            found.update(|i, _| undecided(i) & all_if(words.contains(i)));
        } else {
            for i in words.iter() {
                found[i] = undecided(i);
            }
        }
        let open = found.nonempty_words();
        self.0.set(row, self.get(row) & (open | !words));
        (found, open)
    }
}
