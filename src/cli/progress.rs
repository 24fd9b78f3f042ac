//! The generator's progress: a bar on a terminal, and an occasional line in a log.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::output::note;
use super::units;
use crate::Material;

const STEPS: u64 = 1000;
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub(super) struct Bar {
    bar: ProgressBar,
    tables: u64,
    started: Instant,
    state: Mutex<State>,
}

struct State {
    finished: u64,
    logged: Instant,
}

impl Bar {
    pub(super) fn new(tables: u64) -> Bar {
        let style = ProgressStyle::with_template("{elapsed_precise} {bar:24} {percent:>3}% {msg}");
        let bar = ProgressBar::new(STEPS).with_style(style.expect("the template is valid"));
        if tables > 0 && !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(500));
        }
        let started = Instant::now();
        Bar { bar, tables, started, state: Mutex::new(State { finished: 0, logged: started }) }
    }

    /// `done` is the share of the whole work, from 0 to 1.
    pub(super) fn show(&self, material: Material, finished: bool, done: f64) {
        let mut state = self.state.lock().expect("showing progress does not panic");
        state.finished += u64::from(finished);
        let mut message = format!("{}/{} tables, at {material}", state.finished, self.tables);
        if done > 0.0 {
            let left = self.started.elapsed().as_secs_f64() * (1.0 - done).max(0.0) / done;
            message += &format!(", {} left", units::duration(left));
        }
        if !self.bar.is_hidden() {
            self.bar.set_position((done * STEPS as f64) as u64);
            self.bar.set_message(message);
        } else if state.logged.elapsed() >= LOG_INTERVAL {
            state.logged = Instant::now();
            note(format_args!("{:3.0}% {message}", 100.0 * done));
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
