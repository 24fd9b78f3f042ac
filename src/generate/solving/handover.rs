//! Hands the values of a solved table straight to the tables whose pawns promote into it, so that
//! they need not unpack its file.
//!
//! Each slice is handed over as soon as it is solved. The values wait in memory until the pawn's own
//! table begins, so a table hands over only to those that follow soon enough for the budget.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use antitb_rules::{Color, Role};
use antitb_support::kernel;
use antitb_support::simd::Simd;
use antitb_tables::index::{Layout, Order, Rows, TableRow};
use antitb_tables::planes::{Half, Region, Reordering, RowValues, Values, Workers};

use super::promotion::Promotion;
use crate::planning::handovers::{Handover, HandoverPlan, PawnSide};
use crate::planning::promoting::{ROLES, promoted_slices};
use crate::scratch::lock;

/// The handovers of a run, and the values that wait.
#[derive(Default)]
pub(crate) struct Handovers {
    planned: Vec<Handover>,
    waiting: Mutex<Waiting>,
}

#[derive(Default)]
struct Waiting {
    /// Each with its bytes. The first table that hands over makes it.
    by_side: HashMap<PawnSide, (Arc<OnceLock<WaitingValues>>, usize)>,
    room: usize,
}

/// The opponent's worst values so far after a promotion of one side. Several tables may lower them
/// at once.
pub(crate) struct WaitingValues {
    layout: Layout,
    slices: Vec<(Rows, Mutex<Option<Values>>)>,
    /// The roles whose tables have handed over every slice.
    roles: Mutex<Vec<Role>>,
}

/// One handover of a table that is being solved.
pub(crate) struct Delivery {
    to: Arc<OnceLock<WaitingValues>>,
    role: Role,
    /// The table's side to move after the promotion.
    pub(crate) turn: Color,
    reordering: Reordering,
    /// Whether that is for the table's values with the inner men exchanged.
    exchanges_inner_men: bool,
    /// For each slice that is handed over, a row of the table's slice that it comes from. They are
    /// sorted by those rows.
    sources: Vec<(TableRow, usize)>,
    /// How many are yet to come. A table that is resumed never gets to all of them.
    left: AtomicUsize,
}

impl Handovers {
    pub(crate) fn new(plan: HandoverPlan) -> Handovers {
        let waiting = Waiting { by_side: HashMap::new(), room: plan.waiting_bytes };
        Handovers { planned: plan.handovers, waiting: waiting.into() }
    }

    /// What the table of `layout` is to hand over, as far as there is room.
    pub(crate) fn deliveries(&self, layout: &Layout) -> Vec<Delivery> {
        let own = self.planned.iter().filter(|plan| plan.from == layout.order().material());
        own.filter_map(|handover| self.delivery(handover, layout)).collect()
    }

    fn delivery(&self, handover: &Handover, layout: &Layout) -> Option<Delivery> {
        let (side, role) = (handover.to, handover.role);
        let after = side.handed_order(role);
        let (half, swapped) = Half::of(after.material(), !side.turn);
        let plain = Reordering::new(layout.order(), swapped, &after);
        let (reordering, exchanges_inner_men) =
            [(plain.clone(), false), (plain.with_inner_men_exchanged(), true)]
                .into_iter()
                .find(|(reordering, _)| reordering.word_man() >= after.row_man())?;

        let to = self.begin(handover)?;
        let handed = to.get_or_init(|| WaitingValues::new(side));
        let source = |rows: &Rows| reordering.some_row(layout, &handed.layout, rows.first());
        let mut sources =
            Vec::from_iter(handed.slices.iter().map(|(rows, _)| source(rows)).zip(0..));
        sources.sort_unstable();
        let (turn, left) = (half.turn, sources.len().into());
        Some(Delivery { to, role, turn, reordering, exchanges_inner_men, sources, left })
    }

    /// The plan has left room for it, but threads don't finish their tables quite in order.
    fn begin(
        &self,
        &Handover { to, bytes, .. }: &Handover,
    ) -> Option<Arc<OnceLock<WaitingValues>>> {
        let Waiting { by_side, room } = &mut *lock(&self.waiting);
        if !by_side.contains_key(&to) {
            *room = room.checked_sub(bytes)?;
        }
        Some(by_side.entry(to).or_insert((Arc::default(), bytes)).0.clone())
    }

    pub(crate) fn has(&self, side: &PawnSide) -> bool {
        lock(&self.waiting).by_side.contains_key(side)
    }

    /// Gives `work` what has been handed to one side of a table, if anything, and then frees its room.
    /// All tables that it depends on must be done.
    pub(crate) fn take(&self, side: PawnSide, work: impl FnOnce(WaitingValues)) {
        let Some((handed, bytes)) = lock(&self.waiting).by_side.remove(&side) else { return };
        Arc::into_inner(handed).and_then(OnceLock::into_inner).map(work);
        lock(&self.waiting).room += bytes;
    }
}

impl WaitingValues {
    fn new(side: PawnSide) -> WaitingValues {
        let layout = Layout::new(side.handed_order(ROLES[0]));
        let slices = promoted_slices(&layout, Order::of(side.table).outer_pawns());
        let slices = slices.into_iter().map(|rows| (rows, Mutex::default())).collect();
        WaitingValues { layout, slices, roles: Mutex::default() }
    }

    /// Lowers the side's promotions, which then lack only the roles that were not handed over.
    pub(crate) fn lower(self, promotions: &mut [Promotion], simd: Simd) {
        let slices = self.slices.iter().map(|(rows, values)| Some((*rows, lock(values).take()?)));
        let Some(mut slices) = slices.collect::<Option<Vec<_>>>() else { return };
        // A row with an inner pawn has positions of many slices.
        if promotions.iter().any(|promotion| promotion.layout.order().has_inner_pawn()) {
            slices = vec![(self.layout.rows(), Values::joined(slices))];
        }
        for Promotion { layout, replies, lacking, .. } in promotions {
            let reordering = Reordering::new(self.layout.order(), false, layout.order());
            for (rows, replies) in replies {
                let source = reordering.some_row(&self.layout, layout, rows.first());
                let (from, values) =
                    &slices[slices.partition_point(|(rows, _)| rows.end_before(source))];
                let slice = Region { layout, rows: *rows, simd };
                enter(slice, (replies, false), &reordering, (&self.layout, *from, values));
            }
            lacking.retain(|role| !lock(&self.roles).contains(role));
        }
    }
}

/// Lowers the values of a slice to those of a table in another order, or sets them if they are new.
/// It uses one thread, since one that holds a lock must not take up other work while it waits for help.
fn enter(
    Region { layout, rows, simd }: Region<'_>,
    (values, are_new): (&mut Values, bool),
    reordering: &Reordering,
    table: (&Layout, Rows, &Values),
) {
    let inner = [layout.order().row_man(), layout.order().word_man()];
    values.rewrite(&[rows], Workers::serial(simd), |rows, part| {
        let mut found = RowValues::won();
        kernel!(simd, hand_over, || for row in rows.iter() {
            reordering.read(table, (layout.placement(row), inner), &mut found);
            if are_new {
                part.set(rows.local(row), &found);
            } else {
                part.lower(rows.local(row), &found);
            }
        });
    });
}

impl Delivery {
    /// Hands over the values of a solved slice, and leaves their inner men exchanged if it needs them so.
    pub(crate) fn hand_over(
        &self,
        slice: Region<'_>,
        (values, are_exchanged): (&mut Values, &mut bool),
        workers: Workers,
    ) {
        let WaitingValues { layout, slices, roles } =
            self.to.get().expect("it was made with the delivery");
        let first = self.sources.partition_point(|&(row, _)| row < slice.rows.first());
        let own = self.sources[first..].iter().take_while(|(row, _)| slice.rows.contains(*row));
        let targets = Vec::from_iter(own.map(|&(_, at)| &slices[at]));
        if std::mem::replace(are_exchanged, self.exchanges_inner_men) != self.exchanges_inner_men {
            values.exchange_inner_men(slice.rows, slice.simd);
        }
        let (table, count) = ((slice.layout, slice.rows, &*values), targets.len());
        workers.map(targets, |&(rows, ref handed)| {
            let handed = &mut *lock(handed);
            let is_new = handed.is_none();
            let handed = handed.get_or_insert_with(|| Values::unset(rows.count()));
            enter(Region { layout, rows, ..slice }, (handed, is_new), &self.reordering, table);
        });
        if count > 0 && self.left.fetch_sub(count, Relaxed) == count {
            lock(roles).push(self.role);
        }
    }
}
