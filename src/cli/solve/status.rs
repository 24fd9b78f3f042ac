//! What `solve` says while it searches.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use antitb_solve::prove::{Event, Saved};

use crate::progress::Progress;
use crate::units;

/// A year. A longer guess means only that the end is not in sight.
const MAX_SECONDS_LEFT: f64 = 3.2e7;

pub(super) struct Status<'a> {
    progress: Progress,
    checkpoint: &'a Path,
    resumed_nodes: AtomicU64,
    /// The latest checkpoint could not be written.
    is_unsaved: AtomicBool,
}

impl<'a> Status<'a> {
    pub(super) fn new(saved: Option<&'a Saved>) -> Status<'a> {
        let (progress, checkpoint) = (Progress::endless(), saved.map_or("".as_ref(), Saved::path));
        Status { progress, checkpoint, resumed_nodes: 0.into(), is_unsaved: false.into() }
    }

    pub(super) fn seconds(&self) -> f64 {
        self.progress.seconds()
    }

    pub(super) fn speed(&self, nodes: u64) -> u64 {
        let created = nodes.saturating_sub(self.resumed_nodes.load(Relaxed));
        (created as f64 / self.seconds()) as u64
    }

    pub(super) fn is_unsaved(&self) -> bool {
        self.is_unsaved.load(Relaxed)
    }

    pub(super) fn clear(&self) {
        self.progress.clear();
    }

    pub(super) fn show(&self, event: Event) {
        let (progress, path) = (&self.progress, self.checkpoint.display());
        match event {
            Event::Searching { nodes, nodes_left, bytes } => {
                let speed = self.speed(nodes);
                let left = match f64::from(nodes_left) / speed as f64 {
                    seconds @ ..MAX_SECONDS_LEFT => format!("about {}", units::duration(seconds)),
                    _ => "over a year".into(),
                };
                let ([nodes, speed], memory) =
                    ([nodes, speed].map(units::count), units::size(bytes as u64));
                progress.show(format!("{nodes} nodes, {speed} a second, {memory}, {left} left"));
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
