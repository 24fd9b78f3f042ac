//! What `solve` says while it searches.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use antitb_solve::prove::Event;

use crate::progress::Progress;
use crate::{Failure, units};

/// A year. A longer guess means only that the end is not in sight.
const MAX_SECONDS_LEFT: f64 = 3.2e7;
/// Two minutes of them. One misjudged position can make a guess a thousand times too large for a while.
const KEPT_GUESSES: usize = 480;

pub(super) struct Status<'a> {
    progress: Progress,
    checkpoint: &'a Path,
    resumed_nodes: AtomicU64,
    /// The latest guesses at the nodes that are left.
    guesses: Mutex<VecDeque<f64>>,
    /// The latest checkpoint could not be written.
    is_unsaved: AtomicBool,
}

impl<'a> Status<'a> {
    /// The search is saved in `checkpoint`, if anywhere.
    pub(super) fn new(checkpoint: &'a Path) -> Status<'a> {
        Status {
            progress: Progress::endless(),
            checkpoint,
            resumed_nodes: 0.into(),
            guesses: Mutex::default(),
            is_unsaved: false.into(),
        }
    }

    pub(super) fn seconds(&self) -> f64 {
        self.progress.seconds()
    }

    pub(super) fn speed(&self, nodes: u64) -> u64 {
        let created = nodes.saturating_sub(self.resumed_nodes.load(Relaxed));
        (created as f64 / self.seconds()) as u64
    }

    pub(super) fn lost_work(&self) -> Option<Failure> {
        let lost = || Failure::finding("the search could not be saved, so its latest work is lost");
        self.is_unsaved.load(Relaxed).then(lost)
    }

    pub(super) fn clear(&self) {
        self.progress.clear();
    }

    /// A guess at the nodes that are left, but no more than the median of the latest ones.
    fn steadied(&self, left: f32) -> f64 {
        let mut guesses = self.guesses.lock().expect("no thread has panicked");
        guesses.push_front(left.into());
        guesses.truncate(KEPT_GUESSES);
        let mut sorted = Vec::from_iter(guesses.iter().copied());
        sorted.sort_by(f64::total_cmp);
        sorted[sorted.len() / 2].min(left.into())
    }

    pub(super) fn show(&self, event: Event) {
        let (progress, path) = (&self.progress, self.checkpoint.display());
        match event {
            Event::Searching { nodes, nodes_left, bytes } => {
                let speed = self.speed(nodes);
                let left = match nodes_left.map(|left| self.steadied(left) / speed as f64) {
                    Some(seconds @ ..MAX_SECONDS_LEFT) => {
                        format!(", about {} left", units::duration(seconds))
                    }
                    _ => String::new(),
                };
                let ([nodes, speed], memory) =
                    ([nodes, speed].map(units::count), units::size(bytes as u64));
                progress.show(format!("{nodes} nodes, {speed} a second, {memory}{left}"));
            }
            Event::Resumed { nodes } => {
                self.resumed_nodes.store(nodes, Relaxed);
                progress
                    .note(format_args!("resuming from {path} at {} nodes", units::count(nodes)));
            }
            Event::UnusableCheckpoint(cause) => progress.note(format_args!(
                "warning: starting afresh, because {path} cannot be used: {cause}"
            )),
            Event::NotSaved(cause) => {
                if !self.is_unsaved.swap(true, Relaxed) {
                    progress.note(format_args!("warning: cannot write {path}: {cause}"));
                }
            }
            Event::Saved => self.is_unsaved.store(false, Relaxed),
            Event::JobLost(cause) => progress.note(format_args!("warning: a job is lost: {cause}")),
            Event::OutOfMemory => {
                progress.note("what has been proved fills the memory; raise --memory");
            }
        }
    }
}
