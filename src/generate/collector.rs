//! Gathers stored values by shard, and encodes each shard once all of its rows are solved.
//!
//! A slice can hold many shards, or a shard span many slices.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use antitb_rules::Color;
use antitb_support::simd::Simd;
use antitb_support::stored_as;
use antitb_tables::format::{Kind, shard_men, shard_number};
use antitb_tables::index::{Key, Layout, Rows, TableRow};
use antitb_tables::planes::Half;

use crate::encode::{Entry, Shards, encode_shard};
use crate::stored::StoredValues;
use crate::zugzwangs::Zugzwangs;

/// A hook through which tests spoil what is about to be encoded.
pub(crate) type Edit<'a> = &'a (dyn Fn(Kind, Key, Color, &mut [Entry]) + Sync);

/// A shard that waits for more of its rows.
#[derive(Default)]
struct PartialShard {
    rows: usize,
    /// By first row, so that the order in which threads finish does not matter.
    parts: BTreeMap<TableRow, StoredValues>,
}

stored_as!(PartialShard { rows, parts });

/// What the slices so far have given.
#[derive(Default)]
pub(crate) struct Collected {
    /// By first row.
    waiting: BTreeMap<TableRow, PartialShard>,
    pub(crate) wdl: Shards,
    pub(crate) dtz: Shards,
    pub(crate) zugzwangs: Zugzwangs,
}

stored_as!(Collected { waiting, wdl, dtz, zugzwangs });

/// Takes stored values from any thread.
pub(crate) struct Collector<'a> {
    layout: &'a Layout,
    shards: Vec<Rows>,
    simd: Simd,
    edit: Option<Edit<'a>>,
    collected: Mutex<Collected>,
}

impl<'a> Collector<'a> {
    pub(crate) fn new(
        layout: &'a Layout,
        simd: Simd,
        edit: Option<Edit<'a>>,
        so_far: Collected,
    ) -> Collector<'a> {
        let shards = layout.runs(layout.rows(), shard_men(layout.order()));
        Collector { layout, shards, simd, edit, collected: Mutex::new(so_far) }
    }

    /// Cuts rows into the parts that lie in one shard each.
    pub(crate) fn parts(&self, rows: Rows) -> Vec<Rows> {
        self.layout.runs(rows, shard_men(self.layout.order()))
    }

    /// Takes the values of one such part, and encodes its shard if that was the last.
    pub(crate) fn add(&self, part: Rows, values: StoredValues) {
        let shard =
            self.shards[self.shards.partition_point(|shard| shard.end_before(part.first()))];
        let Some(complete) = self.complete(shard, part, values) else { return };
        let mut parts = complete.parts.into_values();
        let mut whole = parts.next().unwrap_or_default();
        parts.for_each(|part| whole.append(&part));
        self.encode(shard, whole);
    }

    /// Files a part, and gives back its shard if no other part is missing.
    fn complete(&self, shard: Rows, part: Rows, mut values: StoredValues) -> Option<PartialShard> {
        let mut collected = self.collected();
        collected.zugzwangs.merge(std::mem::take(&mut values.zugzwangs));
        let waiting = collected.waiting.entry(shard.first()).or_default();
        waiting.rows += part.count();
        waiting.parts.insert(part.first(), values);
        if waiting.rows < shard.count() { None } else { collected.waiting.remove(&shard.first()) }
    }

    fn encode(&self, shard: Rows, mut values: StoredValues) {
        let (order, first) = (self.layout.order(), self.layout.key(shard.first()));
        for &turn in Half::turns(order.material()) {
            let encode = |kind, entries: &mut [Entry]| {
                if let Some(edit) = self.edit {
                    edit(kind, first, turn, entries);
                }
                encode_shard(entries, self.simd)
            };
            let wdl = encode(Kind::Wdl, &mut values.wdl[turn as usize]);
            let dtz = encode(Kind::Dtz, &mut values.dtz[turn as usize]);
            let (number, mut collected) = (shard_number(order, first, turn), self.collected());
            collected.wdl.insert(number, wdl);
            collected.dtz.insert(number, dtz);
        }
    }

    pub(crate) fn collected(&self) -> MutexGuard<'_, Collected> {
        self.collected.lock().expect("no worker panicked")
    }

    pub(crate) fn finish(self) -> Collected {
        self.collected.into_inner().expect("no worker panicked")
    }
}
