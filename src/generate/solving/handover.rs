//! Hands the values of a solved table straight to the tables whose pawns promote into it, so that
//! they need not unpack its file.
//!
//! Each slice lowers their [`Promotion`]s as soon as it is solved. Those wait in memory until their
//! own table begins, so a table hands over only to those that follow soon enough for the budget.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use antitb_rules::{Color, Material, Role};
use antitb_support::kernel;
use antitb_support::simd::Simd;
use antitb_tables::index::{Layout, Order, Rows, TableRow};
use antitb_tables::planes::{Half, Region, Reordering, RowValues, Values, Workers};

use super::promotion::Promotion;
use crate::planning::handovers::{Handover, HandoverPlan, PawnSide};
use crate::planning::promoting::Promoting;
use crate::scratch::lock;

/// The handovers of a run, and the promotions that they have begun.
#[derive(Default)]
pub(crate) struct Handovers {
    planned: Vec<Handover>,
    waiting: Mutex<Waiting>,
}

#[derive(Default)]
struct Waiting {
    /// Each with its bytes. The first table that hands over makes it.
    promotions: HashMap<PawnSide, (Arc<OnceLock<SharedPromotion>>, usize)>,
    room: usize,
}

/// A promotion that several tables may lower at once, and so has its values apart.
struct SharedPromotion {
    rest: Mutex<Promotion>,
    layout: Layout,
    replies: Vec<(Rows, Mutex<Values>)>,
}

/// One handover of a table that is being solved.
pub(crate) struct Delivery {
    to: Arc<OnceLock<SharedPromotion>>,
    role: Role,
    /// The table's side to move after the promotion.
    pub(crate) turn: Color,
    reordering: Reordering,
    /// Whether that is for the table's values with the inner men exchanged.
    exchanges_inner_men: bool,
    /// For each slice of the promotion, a row of the table's slice that it comes from. They are
    /// sorted by those rows.
    sources: Vec<(TableRow, usize)>,
    /// How many are yet to be lowered. A table that is resumed never gets to all of them.
    left: AtomicUsize,
}

impl Handovers {
    pub(crate) fn new(plan: HandoverPlan) -> Handovers {
        let waiting = Waiting { promotions: HashMap::new(), room: plan.waiting_bytes };
        Handovers { planned: plan.handovers, waiting: waiting.into() }
    }

    /// What the table of `layout` is to hand over, as far as there is room.
    pub(crate) fn deliveries(&self, layout: &Layout, simd: Simd) -> Vec<Delivery> {
        let own = self.planned.iter().filter(|plan| plan.from == layout.order().material());
        own.filter_map(|handover| self.delivery(handover, layout, simd)).collect()
    }

    fn delivery(&self, handover: &Handover, layout: &Layout, simd: Simd) -> Option<Delivery> {
        let Handover { to: PawnSide { table, turn }, role, .. } = *handover;
        let before = Order::of(table);
        let promoting = Promoting::all(&before, turn).pop()?;
        let after = promoting.order(&before, role);
        let (half, swapped) = Half::of(after.material(), !turn);
        let plain = Reordering::new(layout.order(), swapped, &after);
        let (reordering, exchanges_inner_men) =
            [(plain.clone(), false), (plain.with_inner_men_exchanged(), true)]
                .into_iter()
                .find(|(reordering, _)| reordering.word_man() >= after.row_man())?;

        let to = self.begin(handover)?;
        let shared =
            to.get_or_init(|| Promotion::new(&Layout::new(before), promoting, simd).into());
        let source = |rows: &Rows| reordering.some_row(layout, &shared.layout, rows.first());
        let mut sources =
            Vec::from_iter(shared.replies.iter().map(|(rows, _)| source(rows)).zip(0..));
        sources.sort_unstable();
        let (turn, left) = (half.turn, sources.len().into());
        Some(Delivery { to, role, turn, reordering, exchanges_inner_men, sources, left })
    }

    /// The plan has left room for it, but threads don't finish their tables quite in order.
    fn begin(
        &self,
        &Handover { to, bytes, .. }: &Handover,
    ) -> Option<Arc<OnceLock<SharedPromotion>>> {
        let Waiting { promotions, room } = &mut *lock(&self.waiting);
        if !promotions.contains_key(&to) {
            *room = room.checked_sub(bytes)?;
        }
        Some(promotions.entry(to).or_insert((Arc::default(), bytes)).0.clone())
    }

    /// What has been handed to each side of a table, once all tables that it depends on are done.
    pub(crate) fn take(&self, table: Material) -> [Option<Promotion>; 2] {
        Color::ALL.map(|turn| self.take_side(PawnSide { table, turn }))
    }

    fn take_side(&self, side: PawnSide) -> Option<Promotion> {
        let Waiting { promotions, room } = &mut *lock(&self.waiting);
        let (shared, bytes) = promotions.remove(&side)?;
        *room += bytes;
        let SharedPromotion { rest, replies, .. } = Arc::into_inner(shared)?.into_inner()?;
        let replies =
            replies.into_iter().map(|(rows, values)| Some((rows, values.into_inner().ok()?)));
        Some(Promotion { replies: replies.collect::<Option<_>>()?, ..rest.into_inner().ok()? })
    }
}

impl From<Promotion> for SharedPromotion {
    fn from(mut promotion: Promotion) -> SharedPromotion {
        let replies = promotion.replies.drain(..).map(|(rows, values)| (rows, values.into()));
        let replies = replies.collect();
        SharedPromotion { layout: promotion.layout.clone(), replies, rest: promotion.into() }
    }
}

impl Delivery {
    /// Hands over the values of a solved slice.
    pub(crate) fn hand_over(&self, slice: Region<'_>, values: &mut Values, workers: Workers) {
        let shared = self.to.get().expect("it was made with the delivery");
        let first = self.sources.partition_point(|&(row, _)| row < slice.rows.first());
        let own = self.sources[first..].iter().take_while(|(row, _)| slice.rows.contains(*row));
        let targets = Vec::from_iter(own.map(|&(_, at)| &shared.replies[at]));
        if self.exchanges_inner_men {
            values.exchange_inner_men(slice.rows, slice.simd);
        }
        let (table, count) = ((slice.layout, slice.rows, &*values), targets.len());
        let (layout, order) = (&shared.layout, shared.layout.order());
        workers.map(targets, |(rows, replies)| {
            // A thread that holds a lock must not take up other work while it waits for help.
            lock(replies).rewrite(&[*rows], Workers::serial(slice.simd), |rows, part| {
                let mut found = RowValues::won();
                kernel!(slice.simd, hand_over, || for row in rows.iter() {
                    let viewer = (layout.placement(row), [order.row_man(), order.word_man()]);
                    self.reordering.read(table, viewer, &mut found);
                    part.lower(rows.local(row), &found);
                });
            });
        });
        // Pushes and other deliveries may read them yet.
        if self.exchanges_inner_men {
            values.exchange_inner_men(slice.rows, slice.simd);
        }
        if self.left.fetch_sub(count, Relaxed) == count {
            lock(&shared.rest).lacking.retain(|&role| role != self.role);
        }
    }
}
