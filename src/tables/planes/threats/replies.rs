//! What awaits a piece move: the opponent's captures, throughout a region.

use antitb_rules::Wdl;
use antitb_support::kernel;

use crate::index::{LocalRow, Rows};
use crate::planes::piece_moves::region::Region;
use crate::planes::piece_moves::targets::Targets;
use crate::planes::results::level::Level;
use crate::planes::sets::packed::{Packed, SparsePlane};
use crate::planes::sets::plane::Plane;
use crate::planes::sets::row::Row;
use crate::planes::sets::workers::Workers;
use crate::planes::zeroing::captures::{Captured, Captures};

/// Three planes that serve one region after another.
#[derive(Default)]
pub struct Workspace([Plane; Workspace::PLANES]);

impl Workspace {
    const PLANES: usize = 3;

    /// One that has its memory for so many rows.
    pub(crate) async fn in_pieces(rows: usize) -> Workspace {
        let mut space = Workspace::default();
        for plane in &mut space.0 {
            *plane = Plane::in_pieces(rows).await;
        }
        space
    }

    /// The memory of one for so many rows.
    pub fn bytes(rows: usize) -> usize {
        Workspace::PLANES * Plane::bytes(rows)
    }

    /// Planes of so many rows, with whatever they held before.
    pub fn planes(&mut self, rows: usize) -> [&mut [Row]; Workspace::PLANES] {
        self.0.each_mut().map(|plane| plane.reuse(rows))
    }
}

/// The positions of one side to move, as the targets of the other's piece moves.
pub struct Replies<'a> {
    /// Those without a capture.
    pub quiet: &'a mut [Row],
    /// Those in which every capture loses in time, and those in which none ever wins.
    pub(crate) lost: &'a mut [Row],
    pub(crate) unwon: &'a mut [Row],
    /// Those whose best capture is a blessed loss, and a cursed win.
    pub(crate) blessed: SparsePlane,
    pub(crate) cursed: SparsePlane,
}

impl<'a> Replies<'a> {
    /// Evaluates the captures of a region, which `parts` cut up.
    pub fn new(
        region: &Region<'_>,
        captures: &Captures,
        space: &'a mut Workspace,
        parts: &[Rows],
        workers: Workers,
    ) -> Replies<'a> {
        let mut replies = Replies::unfilled(region, space);
        let planes = [&mut *replies.quiet, replies.lost, replies.unwon];
        let fill = |rows, _, planes: [&mut [Row]; 3]| fill(region, captures, rows, planes);
        workers.map_parts(parts, planes, fill).iter().for_each(|both| replies.append(both));
        replies
    }

    /// Replies whose rows are yet to be filled in, in rising order.
    pub(crate) fn unfilled(region: &Region<'_>, space: &'a mut Workspace) -> Replies<'a> {
        let [quiet, lost, unwon] = space.planes(region.rows.count());
        Replies { quiet, lost, unwon, blessed: Default::default(), cursed: Default::default() }
    }

    pub(crate) fn fill(&mut self, region: &Region<'_>, captures: &Captures, rows: Rows) {
        let first = region.rows.local(rows.first()).0;
        let planes = [&mut *self.quiet, self.lost, self.unwon].map(|plane| &mut plane[first..]);
        let exceptions = fill(region, captures, rows, planes);
        self.append(&exceptions);
    }

    /// What [`Captures::evaluate`] gave for a row.
    #[inline(always)]
    pub fn read(&self, row: LocalRow, found: &mut Captured) {
        let (quiet, lost, unwon) = (&self.quiet[row], &self.lost[row], &self.unwon[row]);
        for plane in [&*self.quiet, self.lost, self.unwon] {
            plane.prefetch(LocalRow(row.0 + 1));
        }
        let [not_lost, won] = found.values.reset();
        found.quiet.update(|i, _| quiet[i]);
        not_lost.update(|i, _| !(quiet[i] | lost[i]));
        won.update(|i, _| !(quiet[i] | unwon[i]));
        for (sparse, wdl) in [(&self.blessed, Wdl::BlessedLoss), (&self.cursed, Wdl::CursedWin)] {
            if !sparse.packed_row(row).words.is_empty() {
                found.values.set(&sparse.packed_row(row).unpack(), wdl);
            }
        }
    }

    fn append(&mut self, [blessed, cursed]: &[Packed; 2]) {
        self.blessed.extend(blessed);
        self.cursed.extend(cursed);
    }
}

/// Fills planes that start at `rows`, and gives the blessed losses and cursed wins.
fn fill(
    region: &Region<'_>,
    captures: &Captures,
    rows: Rows,
    planes: [&mut [Row]; 3],
) -> [Packed; 2] {
    let ([quiet, lost, unwon], mut exceptions) = (planes, <[Packed; 2]>::default());
    kernel!(region.simd, list_replies, || {
        let mut found = Captured::default();
        for row in rows.iter() {
            let at = rows.local(row);

            for plane in [&*quiet, lost, unwon] {
                plane.prefetch(at);
            }
            captures.evaluate(&region.layout.placement(row), &mut found);
            let [not_lost, won] =
                [Level::Blessed, Level::Cursed].map(|at| found.values.at_least(at));
            quiet[at].update(|i, _| found.quiet[i]);
            lost[at].update(|i, _| !(found.quiet[i] | not_lost[i]));
            unwon[at].update(|i, _| !(found.quiet[i] | won[i]));
            if found.values.has_cursed() {
                for (packed, wdl) in exceptions.iter_mut().zip([Wdl::BlessedLoss, Wdl::CursedWin]) {
                    packed.push(region.rows.local(row), &found.values.exactly(wdl));
                }
            }
        }
    });
    exceptions
}
