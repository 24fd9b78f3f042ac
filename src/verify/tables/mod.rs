//! Checks tables with a move generator and an index that the generator does not share.
//!
//! Distances are exact, so a table in which every value follows from its successors is right.

mod census;
mod classes;
mod digests;
mod full;
mod recompute;
mod sample;
mod stop;
mod syzygy;
#[cfg(test)]
mod tests;

use std::path::Path;

use antitb_rules::{Material, Rules};
use antitb_tables::{Stats, Tablebase};

pub use digests::Digests;
use recompute::{Findings, Recomputer};
pub use stop::Stop;
pub use syzygy::Syzygy;

/// What to check. The work runs on the current rayon pool.
pub struct Verifier<'a> {
    pub folder: &'a Path,
    pub rules: Rules,
    pub digests: Digests<'a>,
    /// So many random positions of each table, instead of one of each symmetry class.
    pub sample: Option<u64>,
    pub syzygy: Option<Syzygy>,
    /// For a copy of the table's values, and for unpacking it and those that its moves lead to.
    pub memory: usize,
}

#[derive(Debug)]
pub struct Report {
    pub positions: u64,
    /// Positions with a value that their successors or Syzygy contradict.
    pub mismatches: u64,
    /// As the table's file records it.
    pub digest: u64,
    /// Whether the digest is the one on the built-in list.
    pub is_digest_known: bool,
    /// Whether the table has a DTW file, which was then checked too.
    pub has_dtw: bool,
    /// The first few mismatches, and all else that is wrong. Empty for a sound table.
    pub faults: Vec<String>,
}

impl Verifier<'_> {
    pub fn table(&self, material: Material) -> Result<Report, Stop> {
        // A new one for each table, so that the rest of the budget serves that table.
        let tables = Tablebase::open(self.folder, self.rules);
        let stats = tables.stats(material)?;
        let copy = usize::try_from(full::copy_bytes(material)).ok();
        let copy = copy.filter(|&bytes| self.sample.is_none() && bytes <= self.memory / 4 * 3);
        let tables = tables.within(self.memory - copy.unwrap_or(0));
        tables.check_files(material)?;
        let peer = self.syzygy.as_ref().map(|syzygy| syzygy.open_for(material)).transpose()?;

        let recomputer = Recomputer { tables: &tables, syzygy: peer.as_ref(), of_depths: false };
        let mut findings = self.check(&recomputer, &stats, copy.is_some())?;
        let has_dtw = stats.dtw_bytes > 0;
        if has_dtw {
            let recomputer = Recomputer { syzygy: None, of_depths: true, ..recomputer };
            // They are the same positions.
            findings = findings.join(Findings {
                positions: 0,
                ..self.check(&recomputer, &stats, copy.is_some())?
            });
        }
        let known = self.digests.known(self.rules, material);
        if let Some(known) = known.filter(|&known| known != stats.digest) {
            let digest = stats.digest;
            findings.fault(format!("the digest is {digest:016x}, and should be {known:016x}"));
        }

        let Findings { positions, mismatches, mut examples, faults } = findings;
        examples.extend(faults);
        if !examples.is_empty() {
            let folder = self.folder.display();
            examples.push(format!("delete {material}.* in {folder}, and generate the table again"));
        }
        Ok(Report {
            positions,
            mismatches,
            digest: stats.digest,
            is_digest_known: known == Some(stats.digest),
            has_dtw,
            faults: examples,
        })
    }

    fn check(
        &self,
        recomputer: &Recomputer<'_>,
        stats: &Stats,
        may_copy: bool,
    ) -> Result<Findings, Stop> {
        let mut findings = match self.sample {
            Some(count) => sample::check(recomputer, stats.material, count)?,
            None => full::check(recomputer, stats, may_copy)?,
        };
        let longest = [&stats.white, &stats.black].map(|side| match &side.dtw {
            Some(dtw) if recomputer.of_depths => dtw.deepest_win,
            _ => side.longest_win,
        });
        // A probe needs the smaller tables, and a check of the checksums alone must not.
        for (position, plies) in longest.into_iter().flatten().filter(|_| self.sample != Some(0)) {
            let (found, name) = (recomputer.stored(&position)?.dtz, recomputer.distance_name());
            if i64::from(found) != i64::from(plies) {
                findings
                    .fault(format!("the longest win {position} has {name} {found}, not {plies}"));
            }
        }
        Ok(findings)
    }
}
