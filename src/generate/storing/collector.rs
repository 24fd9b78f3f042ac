//! Gathers stored values by shard, and encodes each shard once all of its rows are solved.
//!
//! A slice can hold many shards, or be one row of a shard. Rows may come twice, because a table that
//! is resumed solves again the slices that it had in hand.

use std::io::{self, Read, Write};
use std::sync::Mutex;

use antitb_rules::Color;
use antitb_support::simd::Simd;
use antitb_support::stored_as;
use antitb_tables::format::shard_number;
use antitb_tables::index::{Layout, Rows, TableRow};
use borsh::BorshSerialize;

use super::stored_values::StoredValues;
use crate::encode::Encoder;
use crate::scratch::{Scratch, Spares, Spill, SpillMap, lock};

/// The shards of one block, by side to move and then as the metric lists its files.
#[derive(Default)]
struct Encoded([[Vec<u8>; 2]; 2]);

stored_as!(Encoded, |encoded| encoded.0, |shards| Encoded(shards));

impl Spill for Encoded {
    fn shrink(&mut self) -> usize {
        self.0.as_flattened().iter().map(Vec::capacity).sum()
    }
}

/// Takes stored values from any thread.
pub(crate) struct Collector<'a> {
    layout: &'a Layout,
    simd: Simd,
    encoders: Spares<Box<Encoder>>,
    /// Told the share of the table that each encoded block is.
    progress: &'a (dyn Fn(f64) + Sync),
    blocks: Vec<Rows>,
    /// The rows of the shards that are not yet encoded. One thread at a time adds to them.
    waiting: SpillMap<'a, TableRow, StoredValues>,
    adding: Mutex<()>,
    /// By the number of White's shard.
    encoded: SpillMap<'a, usize, Encoded>,
}

impl<'a> Collector<'a> {
    pub(crate) fn new(
        layout: &'a Layout,
        scratch: &'a Scratch<'a>,
        simd: Simd,
        progress: &'a (dyn Fn(f64) + Sync),
    ) -> Collector<'a> {
        let (waiting, encoded) = (SpillMap::new(scratch), SpillMap::new(scratch));
        Collector {
            layout,
            simd,
            encoders: Spares::new(),
            progress,
            blocks: layout.blocks(layout.rows()),
            waiting,
            adding: Mutex::new(()),
            encoded,
        }
    }

    /// Takes the values of a block or of one row, and encodes the block if it is then whole.
    pub(crate) fn add(&self, rows: Rows, values: StoredValues) -> io::Result<()> {
        let block =
            self.blocks[self.blocks.partition_point(|block| block.end_before(rows.first()))];
        if rows == block {
            return self.encode(block, &[&values]);
        }
        let adding = lock(&self.adding);
        if self.waiting.contains(rows.first()) || self.encoded.contains(self.number(block)) {
            return Ok(());
        }
        self.waiting.insert(rows.first(), values)?;
        let is_whole = self.is_whole(block);
        drop(adding);
        if is_whole { self.encode_waiting(block) } else { Ok(()) }
    }

    fn number(&self, block: Rows) -> usize {
        shard_number(self.layout.order(), self.layout.key(block.first()), Color::White)
    }

    fn is_whole(&self, block: Rows) -> bool {
        block.iter().rev().all(|row| self.waiting.contains(row))
    }

    /// The rows go only when their shards are there, so that a checkpoint has one or the other.
    fn encode_waiting(&self, block: Rows) -> io::Result<()> {
        let read = |row| Ok(self.waiting.get(row)?.expect("the block is whole"));
        let rows = block.iter().map(read).collect::<io::Result<Vec<_>>>()?;
        self.encode(block, &Vec::from_iter(rows.iter().map(|row| &**row)))?;
        let _adding = lock(&self.adding);
        block.iter().for_each(|row| self.waiting.remove(row));
        Ok(())
    }

    fn encode(&self, block: Rows, parts: &[&StoredValues]) -> io::Result<()> {
        let lists =
            |turn: usize, file: usize| Vec::from_iter(parts.iter().map(|part| &part.0[turn][file]));
        let shards = self.encoders.lend(
            || Box::new(Encoder::new(self.simd)),
            |encoder| [0, 1].map(|turn| [0, 1].map(|file| encoder.encode(&lists(turn, file)))),
        );
        (self.progress)(block.count() as f64 / self.layout.rows().count() as f64);
        self.encoded.insert(self.number(block), Encoded(shards))
    }

    /// The numbers of the shards that it has, rising.
    pub(crate) fn numbers(&self) -> Vec<usize> {
        let both = |white| white..white + Color::ALL.len();
        self.encoded.keys(..).into_iter().flat_map(both).collect()
    }

    /// The bytes of a shard of one of the metric's files.
    pub(crate) fn shard(&self, file: usize, number: usize) -> io::Result<Vec<u8>> {
        let (turn, encoded) =
            (number % Color::ALL.len(), self.encoded.get(number - number % Color::ALL.len())?);
        Ok(encoded.map_or(Vec::new(), |encoded| encoded.0[turn][file].clone()))
    }

    /// Takes over from one that was saved. If that fails, what it has taken is still right.
    pub(crate) fn load(&self, saved: &mut impl Read) -> io::Result<()> {
        let loaded = self.waiting.load(saved).and_then(|()| self.encoded.load(saved));
        loaded.inspect_err(|_| self.waiting.clear())?;
        let (done, rest): (Vec<Rows>, Vec<Rows>) =
            self.blocks.iter().partition(|&&block| self.encoded.contains(self.number(block)));
        let rows: usize = done.iter().map(|block| block.count()).sum();
        (self.progress)(rows as f64 / self.layout.rows().count() as f64);
        let whole = rest.into_iter().filter(|&block| self.is_whole(block));
        whole
            .into_iter()
            .try_for_each(|block| self.encode_waiting(block))
            .inspect_err(|_| self.waiting.clear())
    }
}

impl BorshSerialize for Collector<'_> {
    fn serialize<W: Write>(&self, out: &mut W) -> io::Result<()> {
        (&self.waiting, &self.encoded).serialize(out)
    }
}
