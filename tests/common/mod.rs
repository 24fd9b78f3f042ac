//! Runs the `antitb` binary, and shares one folder of small tables among the tests.
#![allow(dead_code)] // Each test crate uses its own part of this.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

pub const BINARY: &str = env!("CARGO_BIN_EXE_antitb");

/// What a finished process left.
#[derive(Debug)]
pub struct Run {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Run {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    /// Standard output, as one JSON object for each line.
    #[track_caller]
    pub fn json(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }
}

/// The command `antitb ARGS…`, with its tables in `tables`.
pub fn command(tables: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(BINARY);
    command.env("ANTITB_TABLES", tables).args(args);
    command
}

/// Runs `antitb ARGS…` with empty input.
pub fn antitb(tables: &Path, args: &[&str]) -> Run {
    run(&mut command(tables, args), b"")
}

/// Runs a command to its end, with `input` on standard input.
pub fn run(command: &mut Command, input: &[u8]) -> Run {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The command may end without reading.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// Every table of up to three men under lichess rules. Tests must not change the folder.
pub fn three_man_tables() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| generated("three-men", &[]))
}

/// The same with their DTW files.
pub fn three_man_tables_with_dtw() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| generated("three-men-dtw", &["--dtw"]))
}

fn generated(name: &str, options: &[&str]) -> PathBuf {
    // Tables from an older build could hide a fault in this one.
    let built = std::fs::metadata(BINARY).unwrap().modified().unwrap();
    let stamp = built.duration_since(std::time::UNIX_EPOCH).unwrap().as_nanos();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{stamp}"));
    antitb(&folder, &[&["generate", "--men", "3"], options].concat()).exits(0);
    folder
}

/// Writes over a table that is in use, unless Windows refuses because the table is mapped.
pub fn overwrite(path: &Path, bytes: &[u8]) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    match std::fs::write(path, bytes) {
        Err(refusal) if cfg!(windows) && refusal.raw_os_error() == Some(SHARING_VIOLATION) => false,
        written => written.map(|()| true).unwrap(),
    }
}

/// Lets a test damage the tables of a folder, which `generate` leaves write-protected.
pub fn unprotect(folder: &Path) {
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let bytes = std::fs::read(&path).unwrap();
        std::fs::remove_file(&path).unwrap();
        std::fs::write(&path, bytes).unwrap();
    }
}
