//! Saves the work on a long table, so that a run that was killed goes on from there.
//!
//! A checkpoint only saves time. One that cannot be written is skipped, and one that is damaged, or
//! from another version, is ignored.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use antitb_rules::{Material, Rules};
use antitb_support::checkpoint;
use antitb_tables::format::Kind;
use borsh::BorshSerialize;

use crate::metric::Metric;
use crate::planning::estimate;
use crate::scratch::lock;

/// Says whether to save now, given the time since the last save.
pub(crate) type Schedule<'a> = &'a (dyn Fn(Duration) -> bool + Sync);

/// A save of several GiB takes some seconds. Saving less often loses more work to a kill.
pub(crate) const EVERY_TWO_MINUTES: Schedule<'static> = &|waited| waited.as_secs() >= 120;

/// After a save, the time until the next counts only from so many times its length.
const REST_PER_SAVE: u32 = 10;

/// Raise this with any change to the order of men or rows, to the chunks, to the encoding, or to
/// what is saved.
const REVISION: u32 = 4;

/// No save may leave less free than so many times a table's estimated files. A smaller margin saves
/// on fuller disks, and risks that the table itself does not fit.
const DISK_MARGIN: u64 = 8;

/// The saved work on one table.
pub(crate) struct TableCheckpoint<'a> {
    file: checkpoint::Checkpoint,
    /// The disk space that is left free for the table's own files, temporary ones too.
    reserve: u64,
    schedule: Schedule<'a>,
    last_save: Mutex<Instant>,
}

impl<'a> TableCheckpoint<'a> {
    pub(crate) fn new(
        folder: &Path,
        (material, metric): (Material, Metric),
        rules: Rules,
        schedule: Schedule<'a>,
    ) -> Self {
        let version = env!("CARGO_PKG_VERSION");
        let ending = if metric == Metric::Dtw { "dtw-checkpoint" } else { "checkpoint" };
        let path = Kind::Wdl.file(folder, material, rules).path.with_extension(ending);
        let heading = format!("antitb {version} checkpoint {REVISION} {material} {rules}");
        TableCheckpoint {
            file: checkpoint::Checkpoint::new(path, heading),
            reserve: DISK_MARGIN * estimate::disk(material, metric)
                + estimate::spill(material, metric),
            schedule,
            last_save: Mutex::new(Instant::now()),
        }
    }

    /// Says whether it is time to save, to one thread only.
    pub(crate) fn is_due(&self) -> bool {
        let mut last_save = lock(&self.last_save);
        let is_due = (self.schedule)(last_save.elapsed());
        if is_due {
            *last_save = Instant::now();
        }
        is_due
    }

    pub(crate) fn save(&self, state: &impl BorshSerialize) {
        let started = Instant::now();
        let _ = self.try_save(state);
        // A long save puts off the next, or else a large table would spend its time saving.
        *lock(&self.last_save) = Instant::now() + REST_PER_SAVE * started.elapsed();
    }

    fn try_save(&self, state: &impl BorshSerialize) -> io::Result<()> {
        let path = self.file.path();
        let free = fs4::available_space(path.parent().unwrap_or(path))?;
        if borsh::object_length(state)? as u64 + self.reserve > free {
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.file.save(state)
    }

    pub(crate) fn load<T>(
        &self,
        read: impl FnOnce(&mut BufReader<File>) -> io::Result<T>,
    ) -> Option<T> {
        read(&mut self.file.open().ok()?).ok()
    }

    pub(crate) fn remove(&self) {
        self.file.remove();
    }
}
