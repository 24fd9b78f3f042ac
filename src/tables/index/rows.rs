//! The two ways to number a row: in its table, and in a plane that may hold only a part of that.

use super::subscript::subscript;

/// A row's number in its table, which stands for a placement of the outer men.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TableRow(pub(crate) usize);

impl TableRow {
    /// Its place in a plane that holds the whole table.
    #[inline(always)]
    pub(crate) fn in_whole_table(self) -> LocalRow {
        LocalRow(self.0)
    }
}

/// A row's place in a plane, or in any list with an item for each of the plane's rows. The planes
/// of a pawn slice count from the slice's first row; [`Rows`] converts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LocalRow(pub(crate) usize);

subscript!(LocalRow);

/// Consecutive rows of a table, such as a pawn slice or a shard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Rows {
    /// The first row.
    #[inline(always)]
    pub fn first(self) -> TableRow {
        TableRow(self.start)
    }

    /// How many there are.
    #[inline(always)]
    pub fn count(self) -> usize {
        self.end - self.start
    }

    /// Whether `row` is one of them.
    #[inline(always)]
    pub fn contains(self, row: TableRow) -> bool {
        (self.start..self.end).contains(&row.0)
    }

    /// Whether all of them come before `row`.
    #[inline(always)]
    pub fn end_before(self, row: TableRow) -> bool {
        self.end <= row.0
    }

    /// These rows and all up to the end of some later ones.
    pub fn through(self, later: Rows) -> Rows {
        Rows { end: later.end, ..self }
    }

    /// Splits them into runs of at most so many.
    pub fn chunks(self, most: usize) -> impl Iterator<Item = Rows> {
        let starts = (self.start..self.end).step_by(most);
        starts.map(move |start| Rows { start, end: self.end.min(start + most) })
    }

    /// Each in turn.
    #[inline(always)]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = TableRow> + use<> {
        (self.start..self.end).map(TableRow)
    }

    /// The place of one of them in a plane that holds just these rows.
    #[inline(always)]
    pub fn local(self, row: TableRow) -> LocalRow {
        LocalRow(row.0 - self.start)
    }

    /// The inverse of [`Rows::local`].
    #[inline(always)]
    pub fn table_row(self, row: LocalRow) -> TableRow {
        TableRow(self.start + row.0)
    }
}
