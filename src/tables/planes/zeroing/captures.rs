//! The value of the best capture, for whole rows at once.

use std::sync::OnceLock;

use antitb_rules::{Color, MAX_MEN, Square, attacks};
use antitb_support::kernel;
use antitb_support::pause::finish;
use antitb_support::simd::Simd;
use arrayvec::ArrayVec;

use super::capture::{Capture, Openings, Survivors};
use crate::error::Error;
use crate::index::{LocalRow, Man, Order, Placement, Slot, Symmetry};
use crate::planes::results::grid::{Grid, Half, Source};
use crate::planes::results::row_values::RowValues;
use crate::planes::results::view::View;
use crate::planes::sets::masks::valid_beside;
use crate::planes::sets::row::Row;
use crate::planes::sets::word::{WordSet, all_if};
use crate::planes::sets::workers::Workers;

/// Each man of one side may take each of the other, and a pawn in two ways.
const MOST_CAPTURES: usize = 2 * (MAX_MEN / 2) * MAX_MEN.div_ceil(2);
/// Up to so many words of a row are quicker to do singly. That is all for a pawn, knight or king.
const FEW_WORDS: usize = 8;

/// Every way in which one side of a table can capture, with the tables that follow.
pub struct Captures {
    order: Order,
    /// There is no view if the victim was the last of its side, which then has won.
    captures: Vec<(Capture, Option<View>)>,
    simd: Simd,
}

/// What captures make of one row.
pub struct Captured {
    /// The positions that have none.
    pub quiet: Row,
    /// The best of them. A position that has none counts as lost.
    pub values: RowValues,
    /// Room to work in.
    available: Row,
    spare: Row,
}

impl Default for Captured {
    #[inline(always)]
    fn default() -> Captured {
        Captured {
            quiet: Row::EMPTY,
            values: RowValues::lost(),
            available: Row::EMPTY,
            spare: Row::EMPTY,
        }
    }
}

impl Captures {
    /// Reads the smaller tables, so many at a time, and copies those whose men come in an awkward
    /// order.
    pub fn new(
        order: &Order,
        turn: Color,
        source: Source<'_>,
        workers: Workers,
        lanes: usize,
    ) -> Result<Captures, Error> {
        let distinct = distinct_survivors(order, turn);
        let views = Vec::from_iter(distinct.iter().map(|_| OnceLock::new()));
        workers.in_lanes(lanes, distinct.iter().zip(&views).collect(), |(), (left, place)| {
            let view = finish(view(left, !turn, source, workers.simd))?;
            place.get_or_init(|| view);
            Ok::<_, Error>(())
        })?;
        let views = Vec::from_iter(views.into_iter().map(|view| view.into_inner().flatten()));
        Ok(Captures::with_views(order, turn, &views, workers.simd))
    }

    pub(crate) async fn in_pieces(
        order: &Order,
        turn: Color,
        source: Source<'_>,
        simd: Simd,
    ) -> Result<Captures, Error> {
        let mut views = Vec::new();
        for survivors in distinct_survivors(order, turn) {
            views.push(view(&survivors, !turn, source, simd).await?);
        }
        Ok(Captures::with_views(order, turn, &views, simd))
    }

    fn with_views(order: &Order, turn: Color, views: &[Option<View>], simd: Simd) -> Captures {
        let distinct = distinct_survivors(order, turn);
        let captures = Capture::all(order, turn).into_iter().map(|capture| {
            let left = capture.survivors(order);
            let at = distinct.iter().position(|other| other.is_like(&left));
            (
                capture,
                at.and_then(|at| Some(views[at].as_ref()?.moved(&distinct[at].slots, &left.slots))),
            )
        });
        Captures { order: order.clone(), captures: captures.collect(), simd }
    }

    /// The tables that [`Captures::new`] reads.
    pub fn halves(order: &Order, turn: Color) -> Vec<Half> {
        let choices = distinct_survivors(order, turn).into_iter().flat_map(|left| left.choices());
        choices.map(|left| Half::of(Man::material(left.iter()), !turn).0).collect()
    }

    /// The memory of each view.
    pub fn view_bytes(order: &Order, turn: Color) -> Vec<usize> {
        let firsts =
            distinct_survivors(order, turn).into_iter().filter_map(|left| left.choices().pop());
        firsts.map(|left| Grid::bytes(&Order::new(left.iter()))).collect()
    }

    /// What making one view holds besides: a copy on the way, which may part like men, and for a
    /// promotion the view of one role and the worst so far.
    pub fn passing_bytes(order: &Order) -> usize {
        let passing = |left: &Survivors, turn: Color| {
            let choices = left.choices();
            let copies = choices.iter().map(|choice| {
                let (half, swapped) = Half::of(Man::material(choice.iter()), !turn);
                View::passing_bytes(&Order::of(half.table), swapped, &choice.men, &choice.slots)
            });
            let view = choices.get(1).map_or(0, |choice| Grid::bytes(&Order::new(choice.iter())));
            view + copies.fold(view, usize::max)
        };
        let of_side =
            |turn| distinct_survivors(order, turn).iter().map(|left| passing(left, turn)).max();
        Color::ALL.into_iter().filter_map(of_side).max().unwrap_or(0)
    }

    /// Fills `found` for the row in which the outer men stand as in `placement`.
    #[inline(never)]
    pub fn evaluate(&self, placement: &Placement, found: &mut Captured) {
        kernel!(self.simd, best_captures, || self.best_among(placement, |_| true, found));
    }

    /// The same, but only for a pawn's taking the man in `victim`.
    #[inline(never)]
    pub(crate) fn evaluate_pawn_taking(
        &self,
        placement: &Placement,
        victim: Slot,
        found: &mut Captured,
    ) {
        let counts =
            |capture: &Capture| capture.victim == victim && self.order[capture.capturer].is_pawn();
        kernel!(self.simd, best_pawn_captures, || self.best_among(placement, counts, found));
    }

    #[inline(always)]
    fn best_among(
        &self,
        placement: &Placement,
        counts: impl Fn(&Capture) -> bool,
        found: &mut Captured,
    ) {
        let (occupied, Captured { quiet, values, available, spare }) =
            (self.order.occupied(placement), found);
        // The rows that follow are seldom in the nearest caches, so all are prefetched first.
        let mut possible = ArrayVec::<_, MOST_CAPTURES>::new();
        for (capture, view) in &self.captures {
            let Some(openings) =
                capture.find(&self.order, placement, occupied).filter(|_| counts(capture))
            else {
                continue;
            };
            let mut after = *placement;
            after[capture.capturer] = placement[capture.victim];
            let reply = view.as_ref().map(
                #[inline(always)]
                |view| Reply { view, located: view.locate(&after), after },
            );
            match &reply {
                Some(Reply { view, located, after }) if capture.ends_within_word(&self.order) => {
                    view.prefetch_word(*located, after)
                }
                Some(Reply { view, located, .. }) => view.grid.values.prefetch(located.0),
                None => {}
            }
            possible.push((capture, openings, reply));
        }
        *quiet = valid_beside(&self.order, occupied);
        let [not_lost, won] = values.reset();
        not_lost.update(|i, _| !quiet[i]);
        won.update(|i, _| !quiet[i]);
        for (capture, openings, reply) in &possible {
            if let Openings::RowMan { from, seen } = *openings
                && seen.len() <= FEW_WORDS
            {
                self.enter_by_words(capture, (from, seen), reply.as_ref(), quiet, values);
                continue;
            }
            openings.fill(available);
            quiet.remove(available);
            if let Some(reply) = reply {
                self.enter(capture, reply, [available, spare], values);
            }
        }
    }

    /// Raises `best` to the value of one capture, where that is `available`.
    #[inline(always)]
    fn enter(
        &self,
        &Capture { capturer, victim, .. }: &Capture,
        &Reply { view, located, ref after }: &Reply<'_>,
        [available, spare]: [&mut Row; 2],
        best: &mut RowValues,
    ) {
        let (row_man, replies) = (self.order.row_man(), &view.grid.values);
        // What follows does not depend on where the capturer came from.
        best.update(
            replies.has_cursed_in(located.0),
            #[inline(always)]
            |level, best| {
                let level = level.opposite();
                if capturer == row_man {
                    let reply = view.word(located, after, level);
                    return best.update(|i, bits| bits | available[i] & !reply);
                }
                if capturer > row_man && victim == row_man {
                    // The word man ends on the row man's square.
                    let reply = view.word(located, after, level);
                    return best.update(|i, bits| bits | available[i] & all_if(!i.is_on(reply)));
                }
                if capturer < row_man {
                    let reply = replies.row(located, level, spare);
                    return best.update(|i, bits| bits | available[i] & !reply[i]);
                }
                // The word man ends on an outer man's square, so one bit of each word matters.
                let (row, symmetry) = located;
                let to = Square::at(symmetry.square(after[capturer].into())).bit();
                let reply = replies.row((row, Symmetry::IDENTITY), level, spare);
                let reply = symmetry.preimage(reply.words_meeting(to).0);
                best.update(|i, bits| bits | available[i] & all_if(!i.is_on(reply)));
            },
        );
    }

    /// The same for a capture between an outer man and the row man, which only the words that are
    /// `seen` from the former allow. It also takes those positions out of `quiet`.
    #[inline(always)]
    fn enter_by_words(
        &self,
        capture: &Capture,
        (from, seen): (Square, WordSet),
        reply: Option<&Reply<'_>>,
        quiet: &mut Row,
        best: &mut RowValues,
    ) {
        let between = attacks::between(from);
        seen.iter().for_each(|i| quiet[i] &= between[i.index()]);
        let Some(&Reply { view, located: located @ (row, symmetry), ref after }) = reply else {
            return;
        };
        let replies = &view.grid.values;
        best.update(
            replies.has_cursed_in(row),
            #[inline(always)]
            |level, best| {
                let level = level.opposite();
                if capture.capturer == self.order.row_man() {
                    let reply = view.word(located, after, level);
                    for i in seen.iter() {
                        best[i] |= !(between[i.index()] | reply);
                    }
                    return;
                }
                for i in seen.iter() {
                    let reply = symmetry.preimage(replies.word(row, i.image(symmetry), level));
                    best[i] |= !(between[i.index()] | reply);
                }
            },
        );
    }
}

/// Where a capture leads.
struct Reply<'a> {
    view: &'a View,
    located: (LocalRow, Symmetry),
    /// The outer men's squares, and the capturer's.
    after: Placement,
}

/// Many captures leave the same men in the same order, and so share a view.
fn distinct_survivors(order: &Order, turn: Color) -> Vec<Survivors> {
    let mut distinct = Vec::<Survivors>::new();
    for survivors in Capture::all(order, turn).iter().map(|capture| capture.survivors(order)) {
        if !distinct.iter().any(|other| other.is_like(&survivors)) {
            distinct.push(survivors);
        }
    }
    distinct
}

/// The values of `turn` among the survivors. After a promotion they are the worst of five tables,
/// which are read one at a time.
async fn view(
    survivors: &Survivors,
    turn: Color,
    source: Source<'_>,
    simd: Simd,
) -> Result<Option<View>, Error> {
    let mut worst: Option<View> = None;
    for choice in survivors.choices() {
        let (half, swapped) = Half::of(Man::material(choice.iter()), turn);
        let view = View::new(source(half)?, swapped, &choice.men, &choice.slots, simd).await;
        match &mut worst {
            Some(worst) => worst.keep_worse(&view, simd).await,
            None => worst = Some(view),
        }
    }
    Ok(worst)
}
