//! Turns a WDL file back into planes, and a DTW file into rows of depths.

mod decoder;
mod depths;
mod lookups;

use antitb_rules::Color;
use antitb_support::pause::pause;
use antitb_support::simd::Simd;

pub use self::decoder::Decoder;
pub use self::depths::{Asked, DepthDecoder};
pub use self::lookups::Lookups;
use crate::error::Error;
use crate::format::Reader;
use crate::index::{Layout, Order};
use crate::planes::{
    Captures, Grid, Pushes, Region, Replies, Row, RowValues, Source, Values, Workspace,
    has_bare_pawns,
};

/// The most rows that are decoded in one piece. Where a file stores nearly every position, as for
/// KKKvK, a whole block of 64 takes 6 ms.
const PIECE_ROWS: usize = 32;
/// An allowance for the small allocations of [`unpack`].
const SMALL_BYTES: usize = 160 << 10;

/// The grids of `turns`, in that order. Each piece of the work is one block, or less.
pub async fn unpack(
    reader: &Reader,
    turns: &[Color],
    source: Source<'_>,
    simd: Simd,
) -> Result<Vec<Grid>, Error> {
    let (order, layout) = (reader.order(), Layout::in_pieces(reader.order().clone()).await);
    let mut captures = Vec::new();
    for turn in Color::ALL {
        captures.push(Captures::in_pieces(order, turn, source, simd).await?);
    }
    // Bare pawns get their values from the positions that they move into, which must come first.
    let bare = turns.iter().find(|&&turn| has_bare_pawns(order, turn));
    let mut halves = [None, None];
    for turn in bare.map_or(turns.to_vec(), |&bare| vec![!bare, bare]) {
        let opponent = halves[!turn as usize].as_ref();
        let values = unpack_half(reader, &layout, turn, &captures, opponent, simd).await?;
        halves[turn as usize] = Some(values);
    }
    // To give back memory takes time too.
    for _freed in captures {
        pause().await;
    }
    pause().await;
    let grids = turns.iter().filter_map(|&turn| halves[turn as usize].take());
    Ok(grids.map(|values| Grid { layout: layout.clone(), values }).collect())
}

async fn unpack_half(
    reader: &Reader,
    layout: &Layout,
    turn: Color,
    captures: &[Captures],
    opponent: Option<&Values>,
    simd: Simd,
) -> Result<Values, Error> {
    let (order, [own, others]) =
        (layout.order(), [turn, !turn].map(|side| &captures[side as usize]));
    let solved = opponent.filter(|_| has_bare_pawns(order, turn));
    let pushes = solved.map(|solved| Pushes { layout, turn, replies: others, solved, simd });
    let mut values = Values::in_pieces(layout.rows().count()).await;
    let regions = layout.runs(layout.rows(), still_men(order));
    let largest = regions.iter().map(|rows| rows.count()).max().filter(|_| order.has_piece(turn));
    let mut space = Workspace::in_pieces(largest.unwrap_or(0)).await;
    let mut lookups = Lookups::new(simd);
    for rows in regions {
        let (region, blocks) = (Region { layout, rows, simd }, layout.blocks(rows));
        let mut replies = order.has_piece(turn).then(|| Replies::unfilled(&region, &mut space));
        if let Some(replies) = &mut replies {
            for &block in &blocks {
                pause().await;
                replies.fill(&region, others, block);
            }
        }
        let decoder =
            Decoder { reader, region, turn, captures: own, replies: replies.as_ref(), pushes };
        for piece in blocks.into_iter().flat_map(|block| block.chunks(PIECE_ROWS)) {
            pause().await;
            let mut found = vec![RowValues::won(); piece.count()];
            decoder.lower(piece, &mut found, &mut lookups)?;
            piece
                .iter()
                .zip(&found)
                .for_each(|(row, found)| values.set(row.in_whole_table(), found));
        }
    }
    Ok(values)
}

/// How many men stand still in each region: the outer pawns, short of cutting up a block.
fn still_men(order: &Order) -> usize {
    order.outer_pawns().min(order.outer_men().len().saturating_sub(1))
}

/// The most memory that [`unpack`] holds at once for both halves, beside its sources and the values
/// that the fifty-move rule changes.
pub fn peak_bytes(order: &Order) -> usize {
    let views = Color::ALL.map(|turn| Captures::view_bytes(order, turn)).concat();
    let rows = Layout::most_rows(order);
    let region = Layout::most_rows_beside(order, still_men(order));
    // A list may have twice the room that it needs.
    let lookups =
        rows.min(PIECE_ROWS) * (2 * Row::BITS * size_of::<u64>() + size_of::<RowValues>());
    let halves = Grid::bytes(order) + Values::bytes(rows) + Workspace::bytes(region) + lookups;
    views.iter().sum::<usize>() + halves.max(Captures::passing_bytes(order)) + SMALL_BYTES
}
