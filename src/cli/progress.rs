//! The progress of long work: one changing row on a terminal, and an occasional row in a log.

use std::fmt::Display;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::note::note;
use super::units;

const STEPS: u64 = 1000;
const LOG_SECONDS: u64 = 10;
const LEAST_TELLING_SHARE: f64 = 0.01;
const TICK: Duration = Duration::from_millis(500);

pub(super) struct Progress {
    bar: ProgressBar,
    logged_rows: AtomicU64,
}

impl Progress {
    /// For work of unknown length.
    pub(super) fn endless() -> Progress {
        Progress::new(ProgressBar::new_spinner())
    }

    /// For work that knows its share done.
    pub(super) fn bounded() -> Progress {
        let style = ProgressStyle::with_template("{elapsed_precise} {bar:24} {percent:>3}% {msg}");
        Progress::new(ProgressBar::new(STEPS).with_style(style.expect("the template is valid")))
    }

    fn new(bar: ProgressBar) -> Progress {
        if !bar.is_hidden() {
            bar.enable_steady_tick(TICK);
        }
        Progress { bar: bar.with_finish(ProgressFinish::AndClear), logged_rows: 0.into() }
    }

    pub(super) fn seconds(&self) -> f64 {
        self.bar.elapsed().as_secs_f64()
    }

    pub(super) fn show(&self, row: String) {
        let due = self.bar.elapsed().as_secs() / LOG_SECONDS;
        if !self.bar.is_hidden() {
            self.bar.set_message(row);
        } else if self.logged_rows.fetch_max(due, Relaxed) < due {
            note(row);
        }
    }

    /// Adds the time that is left. `done` is the share of the whole work, from 0 to 1.
    pub(super) fn show_share(&self, done: f64, mut row: String) {
        // A large table shows nothing done for minutes, after which a first trifle would promise years.
        if done >= LEAST_TELLING_SHARE {
            let left = self.seconds() * (1.0 - done).max(0.0) / done;
            row += &format!(", {} left", units::duration(left));
        }
        self.bar.set_position((done * STEPS as f64) as u64);
        self.show(if self.bar.is_hidden() { format!("{:3.0}% {row}", 100.0 * done) } else { row });
    }

    /// A message that stays.
    pub(super) fn note(&self, text: impl Display) {
        self.bar.suspend(|| note(text));
    }

    pub(super) fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

/// Progress that is counted in the positions of a proof.
pub(super) struct Tally {
    progress: Progress,
    /// What has been done to them, such as `checked`.
    verb: &'static str,
    done: AtomicU64,
    all: Option<u64>,
}

impl Tally {
    pub(super) fn new(verb: &'static str, all: Option<u64>) -> Tally {
        let progress = if all.is_some() { Progress::bounded() } else { Progress::endless() };
        Tally { progress, verb, done: 0.into(), all }
    }

    pub(super) fn add(&self, positions: u64) {
        let done = self.done.fetch_add(positions, Relaxed) + positions;
        let row = format!("{} {}", units::counted(done, "position", "positions"), self.verb);
        match self.all {
            Some(all) => self.progress.show_share((done as f64 / all as f64).min(1.0), row),
            None => self.progress.show(row),
        }
    }
}
