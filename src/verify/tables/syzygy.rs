//! Syzygy's tables as a second opinion, with the slack that they are known to have.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use antitb_rules::{Material, Rules, Value};
use shakmaty::Position as _;
use shakmaty::variant::Antichess;
use shakmaty_syzygy::{Dtz, MaybeRounded, Metric, SyzygyError};

use super::stop::Stop;

pub struct Syzygy {
    folder: PathBuf,
    with_wdl: HashSet<Material>,
    rules: Rules,
}

impl Syzygy {
    pub fn open(folder: &Path, rules: Rules) -> io::Result<Syzygy> {
        let mut with_wdl = HashSet::new();
        for entry in std::fs::read_dir(folder)? {
            let name = entry?.file_name();
            let Some((stem, end)) = name.to_str().and_then(|name| name.split_once('.')) else {
                continue;
            };
            // The rule sets agree without pawns. With them, the reader knows only lichess rules.
            with_wdl.extend(stem.parse().map(Material::table).ok().filter(|table| match end {
                "gtbw" => table.pawns() == 0 || rules == Rules::Lichess,
                "stbw" => table.pawns() == 0,
                _ => false,
            }));
        }
        Ok(Syzygy { folder: folder.to_owned(), with_wdl, rules })
    }

    pub fn has(&self, table: Material) -> bool {
        self.with_wdl.contains(&table)
    }

    /// A reader keeps its files open, so each table gets one of its own.
    pub(super) fn open_for(&self, table: Material) -> Result<Peer, Stop> {
        if self.has(table) {
            let mut tables = shakmaty_syzygy::Tablebase::new();
            tables.add_directory(&self.folder).map_err(|error| Stop::Syzygy(error.to_string()))?;
            return Ok(Peer { tables });
        }
        Err(Stop::NotInSyzygy(if self.rules == Rules::Fics && table.pawns() > 0 {
            format!("{table} has pawns, and such files can be read under lichess rules only")
        } else {
            format!("its folder has no {table}.gtbw")
        }))
    }
}

pub(super) struct Peer {
    tables: shakmaty_syzygy::Tablebase<Antichess>,
}

impl Peer {
    /// What Syzygy has instead of our value, if they disagree. Without a DTZ file, which its
    /// generator cannot write for the longest wins, only the result is compared.
    pub(super) fn objection(&self, at: &Antichess, ours: Value) -> Result<Option<String>, Stop> {
        let wdl = self.tables.probe_wdl_after_zeroing(at).map_err(stop)? as i8;
        if wdl != ours.wdl as i8 {
            return Ok(Some(format!("wdl {wdl}")));
        }
        // Readers give a finished game 1 or 0.
        if wdl == 0 || at.legal_moves().is_empty() {
            return Ok(None);
        }
        match self.tables.probe_dtz(at) {
            Ok(dtz) if is_within_slack(ours.dtz, dtz) => Ok(None),
            Ok(dtz) => Ok(Some(format!("dtz {}", dtz.ignore_rounding().0))),
            Err(SyzygyError::MissingTable { metric: Metric::Dtz, .. }) => Ok(None),
            Err(error) => Err(stop(error)),
        }
    }
}

fn stop(error: SyzygyError) -> Stop {
    match error {
        SyzygyError::ProbeFailed { .. } => Stop::Syzygy(error.to_string()),
        _ => Stop::NotInSyzygy(error.to_string()),
    }
}

/// Syzygy can be 2 off at 5 and below and above 100, and 1 short where its table rounds.
fn is_within_slack(ours: i32, theirs: MaybeRounded<Dtz>) -> bool {
    let shortfall = ours.abs() - theirs.ignore_rounding().0.abs();
    let allowed = match (ours.abs(), theirs) {
        (..=5 | 101.., _) => -2..=2,
        (_, MaybeRounded::Rounded(_)) => 0..=1,
        (_, MaybeRounded::Precise(_)) => 0..=0,
    };
    ours.signum() == theirs.signum() && allowed.contains(&shortfall)
}

#[cfg(test)]
mod tests {
    use super::MaybeRounded::{Precise, Rounded};
    use super::*;

    #[test]
    fn slack_is_allowed_only_where_syzygy_is_known_to_be_off() {
        for (ours, theirs) in
            [(3, Precise(Dtz(1))), (-120, Precise(Dtz(-122))), (8, Rounded(Dtz(7)))]
        {
            assert!(is_within_slack(ours, theirs));
        }
        for (ours, theirs) in [(8, Precise(Dtz(7))), (1, Precise(Dtz(-1))), (8, Rounded(Dtz(9)))] {
            assert!(!is_within_slack(ours, theirs));
        }
    }
}
