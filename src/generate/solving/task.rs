//! One table to solve, and the means to solve it with.

use std::path::Path;

use antitb_rules::{Color, Material, Rules};
use antitb_tables::Error;
use antitb_tables::index::Order;
use antitb_tables::planes::{Captures, Workers};

use super::cache::TableCache;
use super::handover::Handovers;
use crate::metric::Metric;
use crate::planning::memory;
use crate::scratch::Scratch;

/// A table to build, and the means to.
pub(crate) struct TableTask<'a> {
    pub(crate) material: Material,
    pub(crate) metric: Metric,
    pub(crate) rules: Rules,
    pub(crate) folder: &'a Path,
    /// The tables that it depends on.
    pub(crate) cache: &'a TableCache<'a>,
    pub(crate) handovers: &'a Handovers,
    pub(crate) workers: Workers,
    /// The threads that are this table's own. Others may help when they are idle.
    pub(crate) threads: usize,
    pub(crate) scratch: &'a Scratch<'a>,
    /// Told the share of the table that each piece of work finishes.
    pub(crate) progress: &'a (dyn Fn(f64) + Sync),
}

impl TableTask<'_> {
    /// How many regions of so many rows are in hand at once.
    pub(crate) fn lanes_for(&self, rows: usize) -> usize {
        memory::lanes(rows, self.threads)
    }

    /// The captures of both sides, for some order with as many men as the table.
    pub(crate) fn captures(&self, order: &Order) -> Result<[Captures; 2], Error> {
        let lanes = memory::loading_lanes(self.material, self.threads);
        let of =
            |turn| Captures::new(order, turn, &|half| self.cache.get(half), self.workers, lanes);
        Ok([of(Color::White)?, of(Color::Black)?])
    }
}
