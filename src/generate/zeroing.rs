//! Counts the positions that need no retrograde iteration: those that a capture or a pawn move
//! decides, and stalemates.

use antitb_rules::{Value, Wdl};
use antitb_support::kernel;
use antitb_tables::planes::masks::valid;
use antitb_tables::planes::{Level, Region, Row, Workers};

use crate::histogram::Bin;
use crate::side_to_move::{SideToMove, Stalemates};

/// Which results to count. Each kind must be counted before the plies that find more of it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outcomes {
    /// Wins, losses and stalemates.
    InTime,
    /// Cursed wins and blessed losses.
    Cursed,
}

/// The bins of one side's positions in a stage.
pub(crate) fn count_zeroing(
    region: Region<'_>,
    workers: Workers,
    stage: &Row,
    side: &mut SideToMove<'_>,
    stalemates: &Stalemates,
    outcomes: Outcomes,
) -> impl Iterator<Item = Bin> + use<> {
    let (color, planes) = (side.color, Level::ALL.map(|level| side.side.values.at_least(level)));
    let distance =
        if outcomes == Outcomes::Cursed { Wdl::CursedWin } else { Wdl::Win }.zeroing_dtz();
    let values =
        [Value::from_dtz(distance), Value::from_dtz(-distance), Value::finished(stalemates.result)];
    let chunks = workers.map_chunks(side.losses, |chunk| {
        let mut bins = values.map(|value| Bin::new(color, value));
        kernel!(region.simd, count_zeroing, || {
            for (row, _) in chunk {
                let (in_table, over) = (region.table_row(row), stalemates.row(row));
                let valid = valid(region.layout, in_table);
                let going = Row::from_fn(|i| valid[i] & stage[i] & !over[i]);
                let [blessed, draw, cursed, win] = planes;
                let (blessed, draw, cursed, win) =
                    (&blessed[row], &draw[row], &cursed[row], &win[row]);
                let found = match outcomes {
                    Outcomes::InTime => [
                        Row::from_fn(|i| going[i] & win[i]),
                        Row::from_fn(|i| going[i] & !blessed[i]),
                        *over,
                    ],
                    Outcomes::Cursed => [
                        Row::from_fn(|i| going[i] & cursed[i] & !win[i]),
                        Row::from_fn(|i| going[i] & blessed[i] & !draw[i]),
                        Row::EMPTY,
                    ],
                };
                for (bin, found) in bins.iter_mut().zip(&found) {
                    bin.add(region.layout, in_table, found, found.nonempty_words());
                }
            }
        });
        bins
    });
    chunks.into_iter().flatten()
}
