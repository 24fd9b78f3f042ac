//! The two generators, each with its working folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use antitb::Material;
use wait4::Wait4;

use crate::Options;

pub const ANTITB: &str = env!("CARGO_BIN_EXE_antitb");

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub seconds: f64,
    pub peak_bytes: f64,
}

/// Runs a command, and tells what it cost and whether it succeeded.
pub fn measure(command: &mut Command) -> (Cost, bool) {
    let started = Instant::now();
    let child = command.stdout(Stdio::null()).spawn();
    let used = child.unwrap_or_else(|error| panic!("{command:?}: {error}")).wait4().unwrap();
    let seconds = started.elapsed().as_secs_f64();
    (Cost { seconds, peak_bytes: used.rusage.maxrss as f64 }, used.status.success())
}

pub trait Side {
    /// The endings of WDL and DTZ files.
    const ENDINGS: [&str; 2];

    fn folder(&self) -> &Path;

    /// Builds those of these tables that are missing. What they depend on must be there.
    fn build(&self, tables: &[Material], threads: usize) -> Cost;

    fn files(&self, table: Material) -> [PathBuf; 2] {
        Self::ENDINGS.map(|end| self.folder().join(format!("{table}.{end}")))
    }

    /// Of the WDL and the DTZ file; 0 for one that is absent.
    fn bytes(&self, table: Material) -> [u64; 2] {
        self.files(table).map(|path| fs::metadata(path).map_or(0, |file| file.len()))
    }

    fn remove(&self, table: Material) {
        for path in self.files(table).iter().filter(|path| path.symlink_metadata().is_ok()) {
            fs::remove_file(path).unwrap();
        }
    }

    /// Builds whatever is missing of these tables and of all that they depend on.
    fn provide(&self, tables: &[Material]) {
        self.build(&with_dependencies(tables), 2);
    }

    /// Builds these tables anew, with all others that they depend on present.
    fn rebuild(&self, tables: &[Material], threads: usize) -> Cost {
        let mut others = with_dependencies(tables);
        others.retain(|other| !tables.contains(other));
        self.build(&others, 2);
        tables.iter().for_each(|&table| self.remove(table));
        self.build(tables, threads)
    }

    /// Links another folder's tables into the working folder.
    fn borrow(&self, source: &Path) {
        let entries = fs::read_dir(source).unwrap_or_else(|e| panic!("{}: {e}", source.display()));
        let is_own = source.canonicalize().ok() == self.folder().canonicalize().ok();
        for path in entries.map(|entry| entry.unwrap().path()).filter(|_| !is_own) {
            if path.extension().is_some_and(|end| Self::ENDINGS.iter().any(|&own| end == own)) {
                let link = self.folder().join(path.file_name().unwrap());
                fs::remove_file(&link).ok();
                fs::hard_link(&path, &link).or_else(|_| fs::copy(&path, &link).map(drop)).unwrap();
            }
        }
    }
}

fn with_dependencies(tables: &[Material]) -> Vec<Material> {
    let (mut found, mut waiting) = (BTreeSet::new(), tables.to_vec());
    while let Some(table) = waiting.pop() {
        if found.insert(table) {
            waiting.extend(table.dependencies());
        }
    }
    found.into_iter().collect()
}

fn working_folder(options: &Options, name: &str) -> PathBuf {
    let folder = options.work.join(name);
    fs::create_dir_all(&folder).unwrap();
    folder.canonicalize().unwrap()
}

pub struct Ours(PathBuf);

impl Ours {
    pub fn new(options: &Options) -> Ours {
        let ours = Ours(working_folder(options, "antitb"));
        options.tables.iter().for_each(|source| ours.borrow(source));
        ours
    }
}

impl Side for Ours {
    const ENDINGS: [&str; 2] = ["wdl", "dtz"];

    fn folder(&self) -> &Path {
        &self.0
    }

    fn build(&self, tables: &[Material], threads: usize) -> Cost {
        if tables.is_empty() {
            return Cost::default();
        }
        let mut command = Command::new(ANTITB);
        command.args(["generate", "--threads", &threads.to_string(), "--tables"]).arg(&self.0);
        let (cost, succeeded) = measure(command.args(tables.iter().map(Material::to_string)));
        assert!(succeeded, "antitb generate failed");
        cost
    }
}

pub struct Peer {
    folder: PathBuf,
    binaries: Option<PathBuf>,
}

impl Peer {
    pub fn new(options: &Options) -> Peer {
        let binaries = options.syzygy_binaries.as_ref().map(|at| std::path::absolute(at).unwrap());
        let peer = Peer { folder: working_folder(options, "syzygy"), binaries };
        options.syzygy_tables.iter().for_each(|source| peer.borrow(source));
        peer
    }

    pub fn can_build(&self) -> bool {
        self.binaries.is_some()
    }

    pub fn can_provide(&self, tables: &[Material]) -> bool {
        self.can_build() || with_dependencies(tables).iter().all(|&table| self.bytes(table)[0] > 0)
    }
}

impl Side for Peer {
    const ENDINGS: [&str; 2] = ["gtbw", "gtbz"];

    fn folder(&self) -> &Path {
        &self.folder
    }

    /// One process for each table, asked for exact distances (`-p`), as ours are.
    fn build(&self, tables: &[Material], threads: usize) -> Cost {
        let mut total = Cost::default();
        for &table in tables.iter().filter(|&&table| self.bytes(table)[0] == 0) {
            // The generator writes in place, which must not reach a borrowed file.
            self.remove(table);
            let name = table.to_string();
            let program = if name.contains('P') { "gtbgenp" } else { "gtbgen" };
            let binaries = self.binaries.as_ref().expect("--syzygy-binaries is needed");
            let mut command = Command::new(binaries.join(program));
            command.args(["-t", &threads.to_string(), "-p", "--stats", &name]);
            command.current_dir(&self.folder).stderr(Stdio::null());
            command.env("GTBPATH", &self.folder).env("STBPATH", &self.folder);
            // It gives up on the DTZ file of the longest wins. The time up to there counts.
            let (cost, _) = measure(&mut command);
            assert!(self.bytes(table)[0] > 0, "{command:?} wrote no WDL file");
            total.seconds += cost.seconds;
            total.peak_bytes = total.peak_bytes.max(cost.peak_bytes);
        }
        total
    }
}
