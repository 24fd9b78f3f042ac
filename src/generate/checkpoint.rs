//! Saves the work on a long table, so that a run that was killed goes on from there.
//!
//! A checkpoint only saves time. One that cannot be written is skipped, and one that is damaged, or
//! from another version, is ignored.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use borsh::{BorshDeserialize, BorshSerialize};
use byteorder::{ByteOrder, LE};

use super::estimate;
use super::game::Bookmark;
use super::harvest::{Harvest, Zugzwangs};
use super::retrograde::Loss;
use super::slice::Finished;
use super::table::Output;
use super::tally::Batch;
use crate::format::{self, Entry, Kind, summed};
use crate::planes::{Plane, Row, Side, Values};
use crate::rules::{Color, Material, Rules, Value, Wdl};

/// Says whether to save now, given the time since the last save.
pub(super) type Schedule<'a> = &'a (dyn Fn(Duration) -> bool + Sync);

/// A save of several GiB takes some seconds.
pub(super) const EVERY_TWO_MINUTES: Schedule<'static> = &|waited| waited.as_secs() >= 120;

/// Raise this with any change to the order of men or rows, to the encoding, or to what is saved.
const REVISION: u32 = 1;

pub(super) struct Checkpoint<'a> {
    path: PathBuf,
    /// The disk space that is left free for the table's own files.
    reserve: u64,
    heading: String,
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
        Checkpoint {
            path: Kind::Wdl.file(folder, material, rules).path.with_extension("checkpoint"),
            reserve: 8 * estimate::disk(material),
            heading: format!("antitb {version} checkpoint {REVISION} {material} {rules}"),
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
        let free = fs4::available_space(self.path.parent().unwrap_or(&self.path))?;
        if borsh::object_length(state)? as u64 + self.reserve > free {
            return Err(io::ErrorKind::StorageFull.into());
        }
        format::replace(&self.path, |file| {
            summed::write(file, &self.heading, |out| state.serialize(out))
        })
    }

    pub(super) fn load<T: BorshDeserialize>(&self) -> Option<T> {
        T::deserialize_reader(&mut summed::open(&self.path, &self.heading).ok()?).ok()
    }

    pub(super) fn remove(&self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Stores a type as another, through a conversion each way.
macro_rules! stored_as {
    ($type:ty, |$value:ident| $stored:expr, |$parts:pat_param| $restored:expr) => {
        impl BorshSerialize for $type {
            fn serialize<W: Write>(&self, out: &mut W) -> io::Result<()> {
                let $value = self;
                $stored.serialize(out)
            }
        }

        impl BorshDeserialize for $type {
            fn deserialize_reader<R: Read>(file: &mut R) -> io::Result<Self> {
                let $parts = BorshDeserialize::deserialize_reader(file)?;
                Ok($restored)
            }
        }
    };
    ($type:ident { $($field:ident),+ }) => {
        stored_as!($type, |value| ($(&value.$field),+), |($($field),+)| $type { $($field),+ });
    };
}

stored_as!(Bookmark { chase, ply, outlasts_clock });
stored_as!(Finished { rows, values });
stored_as!(Harvest { wdl, dtz, zugzwangs });
stored_as!(Loss { bits, word, ply });
stored_as!(Output { waiting, wdl, dtz, zugzwangs });
stored_as!(Side { forced, values });
stored_as!(Zugzwangs { count, examples });
stored_as!(Entry, |entry| entry.0, |bits| Entry(bits));
stored_as!(Values, |values| values.planes[..], |planes| Values {
    planes: Vec::into_iter(planes).collect()
});
// Colours and values are public, and so would an implementation for them be.
stored_as!(
    Batch,
    |b| (b.turn as usize, b.value.wdl.index(), b.value.dtz, b.count, b.digest, b.example),
    |(turn, wdl, dtz, count, digest, example)| {
        let [turn, wdl]: [usize; 2] = [turn, wdl];
        let value = Value { wdl: Wdl::ALL[wdl], dtz };
        Batch { turn: Color::ALL[turn], value, count, digest, example }
    }
);

impl BorshSerialize for Plane {
    fn serialize<W: Write>(&self, out: &mut W) -> io::Result<()> {
        self.len().serialize(out)?;
        let mut bytes = [0; size_of::<Row>()];
        self.iter().try_for_each(|row| {
            LE::write_u64_into(&row.0, &mut bytes);
            out.write_all(&bytes)
        })
    }
}

impl BorshDeserialize for Plane {
    fn deserialize_reader<R: Read>(file: &mut R) -> io::Result<Plane> {
        let mut plane = Plane::new(usize::deserialize_reader(file)?);
        let mut bytes = [0; size_of::<Row>()];
        for row in plane.iter_mut() {
            file.read_exact(&mut bytes)?;
            LE::read_u64_into(&bytes, &mut row.0);
        }
        Ok(plane)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use tempfile::TempDir;

    use super::*;
    use crate::Generator;
    use crate::generate::library::Library;
    use crate::generate::table::{self, Request};
    use crate::planes::Workers;
    use crate::simd::Simd;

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
        assert!(resumed == whole && !built.checkpoint(EVERY_TWO_MINUTES).path.exists());
    }

    #[test]
    fn a_damaged_checkpoint_is_ignored_and_a_finished_run_leaves_none() {
        let built = Built::new("KNvR");
        let chances = built.rebuild(Some(2));
        let path = built.checkpoint(EVERY_TWO_MINUTES).path;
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
