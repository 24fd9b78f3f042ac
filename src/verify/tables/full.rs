//! Checks one position of every symmetry class, then the table's counts and digest.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicI16, Ordering::Relaxed};

use antitb_rules::{Material, Position, Value, Wdl};
use antitb_tables::planes::digest;
use antitb_tables::{Error, Stats};
use rayon::prelude::*;

use super::census::Census;
use super::classes::{Classes, Placement};
use super::recompute::{Findings, Recomputer};
use super::stop::Stop;

/// Numbers in one parallel task.
const RUN: u64 = 1 << 14;

/// The memory that a copy of a table's values takes. Without one, every successor is probed.
pub(super) fn copy_bytes(material: Material) -> u64 {
    Classes::new(material).len() * size_of::<AtomicI16>() as u64
}

pub(super) fn check(
    recomputer: &Recomputer<'_>,
    stats: &Stats,
    may_copy: bool,
) -> Result<Findings, Stop> {
    let (tables, classes) = (recomputer.tables, &Classes::new(stats.material));
    if !recomputer.of_depths {
        for material in std::iter::once(stats.material).chain(stats.material.dependencies()) {
            tables.preload(material)?;
        }
    }
    let copy = if may_copy { Unpacked::of(recomputer, classes)? } else { None };

    let check_run = |(mut findings, mut census): (Findings, Census), run| {
        for (number, at, size) in representatives(classes, run) {
            let position = classes.theirs(&at);
            let value = match &copy {
                Some(copy) => {
                    let after = |m: shakmaty::Move| {
                        let next = classes.after(&at, m.from().map_or(0, u64::from), m.to().into());
                        Ok(copy.get(classes.number(&next)))
                    };
                    recomputer.check(&position, copy.get(number), after, &mut findings)?;
                    copy.get(number)
                }
                None => recomputer.probe(&position, &mut findings)?,
            };
            census.add(at.turn, value, size);
        }
        Ok::<_, Stop>((findings, census))
    };
    let (mut findings, census) = runs(classes)
        .try_fold(Default::default, check_run)
        .try_reduce(Default::default, |a, b| Ok((a.0.join(b.0), a.1.join(b.1))))?;

    if !census.agrees_with(stats, recomputer.of_depths) {
        findings.fault("the counts in the file are not those of its values".into());
    }
    if recomputer.of_depths {
        return Ok(findings);
    }
    let failure = OnceLock::new();
    let value = |position: &Position| match &copy {
        Some(copy) => copy.get(classes.number(&classes.placement_of(position))),
        None => tables.value(position).unwrap_or_else(|error| {
            failure.get_or_init(|| error);
            Value::finished(Wdl::Draw)
        }),
    };
    let digest = digest::of_values(stats.material, value);
    if let Some(error) = failure.into_inner() {
        return Err(error.into());
    }
    if digest != stats.digest {
        findings.fault(format!("the values' digest is {digest:016x}, not the one in the file"));
    }
    Ok(findings)
}

fn runs(classes: &Classes) -> impl ParallelIterator<Item = u64> {
    (0..classes.len().div_ceil(RUN)).into_par_iter()
}

fn numbers(classes: &Classes, run: u64) -> std::ops::Range<u64> {
    run * RUN..classes.len().min((run + 1) * RUN)
}

/// Each with its number and the size of its class.
fn representatives(
    classes: &Classes,
    run: u64,
) -> impl Iterator<Item = (u64, Placement, u64)> + '_ {
    numbers(classes, run).filter_map(|number| {
        let placement = classes.placement(number)?;
        Some((number, placement, classes.class_size(&placement)?))
    })
}

/// A table's values by number, each as `8 * dtz + 1 + ` the index of its result, or 0 if not set.
struct Unpacked(Vec<AtomicI16>);

impl Unpacked {
    /// `None` where the table or one of its distances is too large.
    fn of(recomputer: &Recomputer<'_>, classes: &Classes) -> Result<Option<Unpacked>, Error> {
        let (mut values, len) = (Vec::new(), classes.len() as usize);
        if values.try_reserve_exact(len).is_err() {
            return Ok(None);
        }
        values.par_extend((0..len).into_par_iter().map(|_| AtomicI16::new(0)));
        let slot = |number: u64| &values[number as usize];
        let probe_run = |run| {
            for (number, placement, _) in representatives(classes, run) {
                let Value { wdl, dtz, .. } = recomputer.stored(&classes.ours(&placement))?;
                let Ok(packed) = i16::try_from(8 * dtz + 1 + wdl.index() as i32) else {
                    return Ok(false);
                };
                slot(number).store(packed, Relaxed);
            }
            Ok::<_, Error>(true)
        };
        if !runs(classes).map(probe_run).try_reduce(|| true, |a, b| Ok(a && b))? {
            return Ok(None);
        }
        runs(classes).for_each(|run| {
            for number in numbers(classes, run).filter(|&at| slot(at).load(Relaxed) == 0) {
                if let Some(placement) = classes.placement(number) {
                    let source = classes.number(&classes.representative(placement));
                    slot(number).store(slot(source).load(Relaxed), Relaxed);
                }
            }
        });
        Ok(Some(Unpacked(values)))
    }

    #[inline]
    fn get(&self, number: u64) -> Value {
        let packed = i32::from(self.0[number as usize].load(Relaxed));
        Value::new(Wdl::ALL[(packed & 7) as usize - 1], packed >> 3)
    }
}
