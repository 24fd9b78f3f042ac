//! Tells when a table has been probed often enough to be worth unpacking.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::recent::Identity;
use crate::index::{Layout, Order};

/// One probe in so many is counted, so that threads seldom write to a shared counter.
const SAMPLE: u32 = 16;
/// A probe of a file costs about as much as unpacking 64 placements. A table comes due somewhat
/// sooner, because probes go on between the pieces of the work.
const PLACEMENTS_PER_PROBE: usize = 80;

/// The counted probes that are left until searching has cost as much as unpacking would. It stays
/// at 1 until the table is unpacked, and is 0 once that is done or has failed.
pub(super) struct Heat(AtomicU32);

impl Heat {
    pub(super) fn new(order: &Order) -> Heat {
        let placements = Layout::most_rows(order) * 64 * 64;
        Heat(AtomicU32::new((placements / PLACEMENTS_PER_PROBE / SAMPLE as usize) as u32 + 1))
    }

    /// Notes a probe, and says whether it is a counted one of a table that is due.
    #[inline(always)]
    pub(super) fn note(&self, position: Identity) -> bool {
        // The position itself draws the sample, so threads need no random state.
        !self.has_stopped() && position.hash().is_multiple_of(SAMPLE) && self.count()
    }

    #[cold]
    fn count(&self) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |left| (left > 1).then(|| left - 1)) == Err(1)
    }

    pub(super) fn stop_counting(&self) {
        self.0.store(0, Relaxed);
    }

    #[inline(always)]
    pub(super) fn has_stopped(&self) -> bool {
        self.0.load(Relaxed) == 0
    }
}
