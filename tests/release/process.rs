//! Running the command, and comparing its JSON with what the release promised.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Value;

use crate::fixture;

// In the JSON that `has` expects, these stand for any value of a type.
pub const BOOLEAN: &str = "<boolean>";
pub const INTEGER: &str = "<integer>";
pub const INTEGER_OR_NULL: &str = "<integer or null>";
pub const LIST: &str = "<list>";
pub const NUMBER: &str = "<number>";
pub const STRING: &str = "<string>";

/// Asserts that `actual` holds all of `expected`. Objects may have further fields.
#[track_caller]
pub fn has(actual: &Value, expected: Value) {
    assert!(holds(actual, &expected), "\n   found {actual}\nexpected {expected}");
}

/// Asserts that a list, whose order is not promised, has such an item.
#[track_caller]
pub fn lists(actual: &Value, expected: Value) {
    let found = actual.as_array().is_some_and(|all| all.iter().any(|one| holds(one, &expected)));
    assert!(found, "\n   found {actual}\nexpected an item {expected}");
}

fn holds(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            expected.iter().all(|(key, value)| actual.get(key).is_some_and(|a| holds(a, value)))
        }
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, e)| holds(a, e))
        }
        _ => match expected.as_str() {
            Some(BOOLEAN) => actual.is_boolean(),
            Some(INTEGER) => actual.is_i64(),
            Some(INTEGER_OR_NULL) => actual.is_i64() || actual.is_null(),
            Some(LIST) => actual.is_array(),
            Some(NUMBER) => actual.is_number(),
            Some(STRING) => actual.is_string(),
            _ => actual == expected,
        },
    }
}

/// `antitb` in `folder`, with the released tables in `ANTITB_TABLES`. Spaces separate the
/// arguments, except between single quotes.
pub fn antitb(folder: impl AsRef<Path>, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_antitb"));
    for (index, part) in arguments.split('\'').enumerate() {
        if index % 2 == 1 {
            command.arg(part);
        } else {
            command.args(part.split_whitespace());
        }
    }
    command.current_dir(folder).env("ANTITB_TABLES", fixture("tables-v1"));
    // The tables in the developer's own data folder must stay out of sight.
    command.envs(["HOME", "XDG_DATA_HOME"].map(|name| (name, env!("CARGO_TARGET_TMPDIR"))));
    command
}

/// Runs a command, checks its exit code, and gives its standard output.
#[track_caller]
pub fn text(command: &mut Command, code: i32) -> String {
    let output = command.output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(code), "{command:?}\n{messages}");
    String::from_utf8(output.stdout).unwrap()
}

/// The same with `--json`: a list of the objects that it printed.
#[track_caller]
pub fn objects(command: &mut Command, code: i32) -> Value {
    let rows = text(command.arg("--json"), code);
    rows.lines().map(|row| serde_json::from_str::<Value>(row).expect(row)).collect()
}

/// Writes a file in `folder`, and opens it to serve as standard input.
pub fn write(folder: impl AsRef<Path>, name: &str, contents: impl AsRef<[u8]>) -> fs::File {
    let path = folder.as_ref().join(name);
    fs::write(&path, contents).unwrap();
    fs::File::open(path).unwrap()
}

/// A process to talk to, which ends with its test.
pub struct Running {
    pub child: Child,
    output: BufReader<ChildStdout>,
}

impl Running {
    pub fn start(mut command: Command) -> Running {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        Running { output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    pub fn send(&mut self, rows: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{rows}").unwrap();
    }

    pub fn row(&mut self) -> String {
        let mut row = String::new();
        assert!(self.output.read_line(&mut row).unwrap() > 0, "the process has ended");
        row.trim_end().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
