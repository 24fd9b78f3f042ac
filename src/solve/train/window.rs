//! The newest samples, in memory and in a file from which training goes on.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use antitb_support::files::write_output;
use antitb_tables::Error;
use fastrand::Rng;

use super::sample::{MOST_BYTES, Sample};

/// They take 5 GB. Older ones have the labels of a weaker network.
const MAX_SAMPLES: usize = 32_000_000;

pub struct Window {
    path: PathBuf,
    /// As in the file.
    bytes: Vec<u8>,
    starts: Vec<usize>,
    /// The file ends in part of a sample, as after a kill.
    is_torn: bool,
}

impl Window {
    /// Empty if there is no such file.
    pub fn open(path: PathBuf) -> Result<Window, Error> {
        let mut bytes = match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            bytes => bytes.map_err(|cause| Error::io("read", &path, cause))?,
        };
        let (mut starts, mut rest) = (Vec::new(), &bytes[..]);
        let mut end = 0;
        while Sample::read(&mut rest).is_some() {
            starts.push(std::mem::replace(&mut end, bytes.len() - rest.len()));
        }
        if bytes.len() - end > MOST_BYTES {
            let cause =
                format!("it is damaged at byte {end}; cut it off there to keep the samples before");
            return Err(Error::io("read", &path, io::Error::new(ErrorKind::InvalidData, cause)));
        }
        let is_torn = end < bytes.len();
        bytes.truncate(end);
        Ok(Window { path, bytes, starts, is_torn })
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    pub(super) fn extend(&mut self, samples: &[Sample]) -> Result<(), Error> {
        let old_end = self.bytes.len();
        for sample in samples {
            self.starts.push(self.bytes.len());
            sample.write(&mut self.bytes);
        }
        let written = if self.len() > MAX_SAMPLES || std::mem::take(&mut self.is_torn) {
            self.starts.drain(..self.len().saturating_sub(MAX_SAMPLES / 8 * 7));
            let first = self.starts.first().copied().unwrap_or(0);
            self.bytes.drain(..first);
            self.starts.iter_mut().for_each(|start| *start -= first);
            write_output(&self.path, |file| file.write_all(&self.bytes))
        } else {
            let file = File::options().append(true).create(true).open(&self.path);
            file.and_then(|mut file| file.write_all(&self.bytes[old_end..]))
        };
        written.map_err(|cause| Error::io("write", &self.path, cause))
    }

    /// So many samples, at random. There must be some.
    pub(super) fn draw(&self, count: usize, rng: &mut Rng) -> Vec<Sample> {
        // Each step is done for all, so that their cache misses overlap.
        let starts = Vec::from_iter((0..count).map(|_| self.starts[rng.usize(..self.len())]));
        for &start in &starts {
            self.bytes[start..].iter().step_by(64).take(3).for_each(antitb_support::simd::prefetch);
        }
        starts.into_iter().filter_map(|start| Sample::read(&mut &self.bytes[start..])).collect()
    }
}
