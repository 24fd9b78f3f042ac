//! The depth to win of one position: its best capture, or else its result and a look-up.

use antitb_rules::{Material, Position, Role, Square, Wdl};
use antitb_support::kernel;

use super::catalog::Probed;
use super::search::Prober;
use super::tablebase::Tablebase;
use crate::error::Error;
use crate::format::{Depth, Kind, MOST_DTW_MEN};

impl Prober {
    pub(super) fn depth(&self, position: &Position) -> Probed<Depth> {
        kernel!(self.simd, depth, || {
            if position.side(position.turn()) == 0 {
                return Ok(Depth::won(0));
            } else if position.side(!position.turn()) == 0 {
                return Ok(Depth::lost(0));
            }
            let place = self.catalog.place(position)?;
            let (reader, mut best) = (place.table.reader(Kind::Dtw)?, Ok(None));
            position.for_each_capture(|m| {
                if let Ok(so_far) = best {
                    best =
                        self.depth(&position.after(m)).map(|left| so_far.max(Some(left.before())));
                }
            });
            if let Some(depth) = best? {
                return Ok(depth);
            }
            let is_lost = match self.probe(position)? {
                Wdl::Draw => return Ok(Depth::DRAW),
                wdl => wdl < Wdl::Draw,
            };
            let key = reader.order().key(position, place.swapped);
            reader.lookup(key, place.turn, is_lost, |plies| Depth::from_symbol(plies, is_lost))
        })
    }
}

impl Tablebase {
    /// The depth to win: the plies to the end of the game when the winner hurries and the loser
    /// delays. It is positive for a win, negative for a loss, and 0 for a draw or a finished game.
    ///
    /// **It ignores the fifty-move rule**, so only [`Tablebase::value`] tells whether the win comes
    /// in time. It is `None` without the table's DTW file, which is optional.
    ///
    /// ```
    /// # let tables = antitb_generate::testing::tables_with_dtw(2);
    /// let race = "8/8/p7/8/8/8/7P/8 w".parse()?;
    /// assert_eq!((tables.value(&race)?.dtz, tables.dtw(&race)?), (1, Some(30)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn dtw(&self, position: &Position) -> Result<Option<i32>, Error> {
        Ok(self.depth(position)?.map(Depth::dtw))
    }

    pub(super) fn depth(&self, position: &Position) -> Result<Option<Depth>, Error> {
        if position.occupied().count_ones() as usize > MOST_DTW_MEN {
            return Ok(None);
        }
        match self.depth_or_missing(position) {
            Err(Error::Missing(_)) => Ok(None),
            found => found.map(Some),
        }
    }

    /// A side without men needs no file, and yet a folder without depths is to give none. Any table
    /// that leads there also leads to one in which a man who is left faces another.
    fn depth_or_missing(&self, position: &Position) -> Result<Depth, Error> {
        let (color, left) = position.man_at(Square::first_of(position.occupied())).expect("a man");
        if position.side(!color) == 0 {
            let open = |role| {
                let table = self
                    .prober
                    .catalog
                    .by_material(Material::from_list([(color, left), (!color, role)]))?;
                table.reader(Kind::Dtw).map(drop).map_err(|error| *error)
            };
            if !Role::ALL.into_iter().any(|role| open(role).is_ok()) {
                open(Role::King)?;
            }
        }
        self.prober.depth(position).map_err(|error| *error)
    }
}

#[doc(hidden)]
impl Tablebase {
    /// [`Tablebase::dtw`], with an error that names the file that it lacks.
    pub fn dtw_or_missing(&self, position: &Position) -> Result<i32, Error> {
        if position.occupied().count_ones() as usize > MOST_DTW_MEN {
            Error::check_men(&[Material::of(position)], "the depth to win", MOST_DTW_MEN)?;
        }
        self.depth_or_missing(position).map(Depth::dtw)
    }
}
