//! Saves the work on a long table, so that a run that was killed goes on from there.
//!
//! A checkpoint only saves time. One that cannot be written is skipped, and one that is damaged, or
//! from another version, is ignored.

use std::io;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use antitb_rules::{Material, Rules};
use antitb_support::checkpoint;
use antitb_tables::format::Kind;
use borsh::{BorshDeserialize, BorshSerialize};

use super::estimate;

/// Says whether to save now, given the time since the last save.
pub(super) type Schedule<'a> = &'a (dyn Fn(Duration) -> bool + Sync);

/// A save of several GiB takes some seconds.
pub(super) const EVERY_TWO_MINUTES: Schedule<'static> = &|waited| waited.as_secs() >= 120;

/// Raise this with any change to the order of men or rows, to the encoding, or to what is saved.
const REVISION: u32 = 1;

pub(super) struct Checkpoint<'a> {
    file: checkpoint::Checkpoint,
    /// The disk space that is left free for the table's own files.
    reserve: u64,
    schedule: Schedule<'a>,
    last_save: Mutex<Instant>,
}

impl<'a> Checkpoint<'a> {
    pub(super) fn new(
        folder: &Path,
        material: Material,
        rules: Rules,
        schedule: Schedule<'a>,
    ) -> Self {
        let version = env!("CARGO_PKG_VERSION");
        let path = Kind::Wdl.file(folder, material, rules).path.with_extension("checkpoint");
        let heading = format!("antitb {version} checkpoint {REVISION} {material} {rules}");
        Checkpoint {
            file: checkpoint::Checkpoint::new(path, heading),
            reserve: 8 * estimate::disk(material),
            schedule,
            last_save: Mutex::new(Instant::now()),
        }
    }

    pub(super) fn save_if_due(&self, state: &impl BorshSerialize) {
        let mut last_save = self.last_save.lock().unwrap_or_else(PoisonError::into_inner);
        if (self.schedule)(last_save.elapsed()) {
            let _ = self.save(state);
            *last_save = Instant::now();
        }
    }

    fn save(&self, state: &impl BorshSerialize) -> io::Result<()> {
        let path = self.file.path();
        let free = fs4::available_space(path.parent().unwrap_or(path))?;
        if borsh::object_length(state)? as u64 + self.reserve > free {
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.file.save(state)
    }

    pub(super) fn load<T: BorshDeserialize>(&self) -> Option<T> {
        self.file.load().ok()
    }

    pub(super) fn remove(&self) {
        self.file.remove();
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use antitb_support::simd::Simd;
    use antitb_tables::planes::Workers;
    use tempfile::TempDir;

    use super::*;
    use crate::Generator;
    use crate::library::Library;
    use crate::table::{self, Request};

    const RULES: Rules = Rules::Lichess;

    struct Built {
        folder: TempDir,
        material: Material,
    }

    impl Built {
        fn new(name: &str) -> Built {
            let (folder, material) = (tempfile::tempdir().unwrap(), name.parse().unwrap());
            Generator::new(folder.path(), RULES).plan(&[material]).unwrap().run(|_| ()).unwrap();
            Built { folder, material }
        }

        fn checkpoint<'a>(&self, schedule: Schedule<'a>) -> Checkpoint<'a> {
            Checkpoint::new(self.folder.path(), self.material, RULES, schedule)
        }

        /// Solves the table again, saving only at that chance, and checks that its files come out
        /// the same. Gives the number of chances to save.
        fn rebuild(&self, save_at: Option<usize>) -> usize {
            let (folder, material) = (self.folder.path(), self.material);
            let files = || Kind::ALL.map(|kind| fs::read(&kind.file(folder, material, RULES).path));
            let (before, chances) = (files().map(Result::unwrap), AtomicUsize::new(0));
            let (library, workers) =
                (Library::new(folder, RULES, &[]), Workers::serial(Simd::detect()));
            let schedule = |_| Some(chances.fetch_add(1, Relaxed) + 1) == save_at;
            let request = Request {
                material,
                rules: RULES,
                source: &|half| library.get(half, workers),
                workers,
                keep: &[],
                progress: &|_| (),
                checkpoint: &self.checkpoint(&schedule),
                edit: None,
            };
            table::solve(&request).unwrap().write(folder, material, RULES).unwrap();
            assert!(before == files().map(Result::unwrap), "{material} differs");
            chances.into_inner()
        }
    }

    #[test]
    fn a_resumed_table_skips_the_saved_work_and_has_the_same_bytes() {
        // Between them: both sides' plies, cursed wins, slices, and shards that span slices.
        for name in ["KBNvK", "KKvKK", "QRvBN", "BNPvK", "BPvP"] {
            let built = Built::new(name);
            let chances = built.rebuild(None);
            assert!(chances >= 5, "{name}");
            let mut rng = fastrand::Rng::with_seed(8);
            for saved in [1, chances, chances - 1, rng.usize(2..chances), rng.usize(2..chances)] {
                built.rebuild(Some(saved));
                assert_eq!(built.rebuild(None), chances - saved, "{name}");
                built.checkpoint(EVERY_TWO_MINUTES).remove();
            }
        }
    }

    #[test]
    fn a_run_resumes_a_table_that_a_later_one_reads() {
        let (built, later) = (Built::new("KPvR"), "PPvR".parse().unwrap());
        built.rebuild(Some(3));
        fs::remove_file(built.folder.path().join("KPvR.wdl")).unwrap();
        let fresh = tempfile::tempdir().unwrap();
        let [resumed, whole] = [built.folder.path(), fresh.path()].map(|folder| {
            Generator::new(folder, RULES).threads(2).plan(&[later]).unwrap().run(|_| ()).unwrap();
            ["KPvR.wdl", "KPvR.dtz", "PPvR.wdl"].map(|name| fs::read(folder.join(name)).unwrap())
        });
        assert!(resumed == whole && !built.checkpoint(EVERY_TWO_MINUTES).file.path().exists());
    }

    #[test]
    fn a_damaged_checkpoint_is_ignored_and_a_finished_run_leaves_none() {
        let built = Built::new("KNvR");
        let chances = built.rebuild(Some(2));
        let path = built.checkpoint(EVERY_TWO_MINUTES).file.path().to_owned();
        let mut bytes = fs::read(&path).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 4;
        for spoiled in [&bytes[..], &bytes[..middle], &[]] {
            fs::write(&path, spoiled).unwrap();
            assert_eq!(built.rebuild(None), chances);
        }
        let generator = Generator::new(built.folder.path(), RULES);
        generator.plan(&[built.material]).unwrap().run(|_| ()).unwrap();
        assert!(!path.exists());
    }
}
