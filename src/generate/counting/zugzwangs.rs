//! Mutual zugzwangs: the placements without a capture in which each side would rather pass.

use antitb_support::stored_as;
use antitb_tables::index::{Key, Layout, TableRow};
use antitb_tables::planes::masks::keep_representatives;
use antitb_tables::planes::{Level, Row, RowValues};

/// How many of them a file names.
const EXAMPLES: usize = 6;

/// Such placements, given the results of each side to move. Cursed values count as draws.
#[inline(always)]
pub(crate) fn neither_wins_and_one_loses(sides: [&RowValues; 2]) -> Row {
    let [[white_holds, white_wins], [black_holds, black_wins]] =
        sides.map(|side| [Level::Blessed, Level::Win].map(|at| side.at_least(at)));
    Row::from_fn(|i| !(white_wins[i] | black_wins[i] | white_holds[i] & black_holds[i]))
}

/// Those of some rows.
#[derive(Default, Clone)]
pub(crate) struct Zugzwangs {
    /// Placements on the full board, like men told apart.
    pub(crate) count: u64,
    /// The least keys, after whether either side draws: those lost by whoever moves come first.
    examples: Vec<(bool, Key)>,
}

stored_as!(Zugzwangs { count, examples });

impl Zugzwangs {
    /// Adds the placements of a solved row that neither side to move wins, and at least one loses.
    /// Positions with a capture must count as won, and rows come in rising order.
    #[inline(always)]
    pub(crate) fn add_row(&mut self, layout: &Layout, row: TableRow, sides: &[RowValues; 2]) {
        let found = neither_wins_and_one_loses(sides.each_ref());
        if found.is_empty() {
            return;
        }
        self.count += u64::from(found.count()) * layout.weight(row);
        // Keys rise with rows, so only a better kind can displace an example.
        let last_is_drawn = self.examples.get(EXAMPLES - 1).map(|example| example.0);
        if last_is_drawn == Some(false) {
            return;
        }
        let [white_holds, black_holds] = sides.each_ref().map(|side| side.at_least(Level::Blessed));
        let drawn = Row::from_fn(|i| white_holds[i] | black_holds[i]);
        let mut wanted =
            Row::from_fn(|i| found[i] & if last_is_drawn.is_some() { !drawn[i] } else { !0 });
        let mut examples = Vec::new();
        keep_representatives(layout, row, &mut wanted);
        wanted.for_each(|key| examples.push((drawn.holds(key), layout.key(row) | key)));
        self.merge(Zugzwangs { count: 0, examples });
    }

    pub(crate) fn merge(&mut self, other: Zugzwangs) {
        self.count += other.count;
        self.examples.extend(other.examples);
        self.examples.sort_unstable();
        self.examples.truncate(EXAMPLES);
    }

    pub(crate) fn examples(&self) -> Vec<Key> {
        self.examples.iter().map(|example| example.1).collect()
    }
}
