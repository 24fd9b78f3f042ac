//! Counts the results of a table's *quiet* positions, in which the side to move has no capture.
//!
//! Most other positions are decided by their capture, so these say who really wins an ending. No file
//! has the counts, and they take a scan.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use antitb_rules::{Color, Material, Wdl};
use antitb_tables::Error;
use antitb_tables::index::{Layout, Order};

use crate::planning::plan::Generator;
use crate::scan::Scanner;

/// Placements on the full board, by the side to move and then in the order of [`Wdl::ALL`].
pub type QuietCounts = [[u64; 5]; 2];

/// The work runs on the current rayon pool, and takes about as long as it does to build the table.
pub fn count_quiet(material: Material, generator: &Generator) -> Result<QuietCounts, Error> {
    let table = material.table();
    let (layout, counts) = (&Layout::new(Order::of(table)), <[[AtomicU64; 5]; 2]>::default());
    Scanner::new(generator, &[table], 1, |_| 0)?.run(layout, false, &|row| {
        for (side, counts) in row.sides.iter().zip(&counts) {
            let quiet = side.quiet.and(&row.positions);
            for (result, count) in Wdl::ALL.into_iter().zip(counts) {
                let positions = u64::from(side.values.exactly(result).and(&quiet).count());
                count.fetch_add(positions * layout.weight(row.row), Relaxed);
            }
        }
        ControlFlow::Continue(())
    })?;
    Ok(Color::ALL.map(|turn| {
        let stored = if table == material { turn } else { !turn };
        let counts = counts[stored as usize].each_ref();
        counts.map(|count| count.load(Relaxed) / layout.order().exchanges())
    }))
}

#[cfg(test)]
mod tests {
    use antitb_rules::{PAWN_SQUARES, Position, Role, squares};

    use super::*;
    use crate::testing::tables;

    #[test]
    fn the_counts_are_those_of_probing_every_placement() {
        let tables = tables(3);
        let generator = Generator::new(tables.folder(), tables.rules());
        for (name, exchanges) in [("PvP", 1), ("NvN", 1), ("KvR", 1), ("BvKP", 1), ("NNvK", 2)] {
            let material: Material = name.parse().unwrap();
            let expected = Color::ALL.map(|turn| {
                let mut placed = vec![Position::empty(turn)];
                for (color, role) in material.list() {
                    let allowed = if role == Role::Pawn { PAWN_SQUARES } else { !0 };
                    let with_man = |before: Position| {
                        squares(allowed & !before.occupied()).map(move |square| {
                            let mut position = before;
                            position.toggle(color, role, square);
                            position
                        })
                    };
                    placed = placed.into_iter().flat_map(with_man).collect();
                }
                let mut counts = [0; 5];
                for position in placed.iter().filter(|position| !position.has_capture()) {
                    counts[tables.wdl(position).unwrap().index()] += 1;
                }
                counts.map(|count| count / exchanges)
            });
            assert_eq!(count_quiet(material, &generator).unwrap(), expected, "{name}");
        }
    }
}
