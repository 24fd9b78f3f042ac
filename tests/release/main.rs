//! A program written against release 0.1.0, which must build and pass with every later one.
//!
//! Never change these files: a failure here is a broken promise. They assert names, types and the
//! values of the game, and leave room for whatever a later release adds or rewords.

#![allow(deprecated, reason = "a deprecated item must keep working")]

/// Compiles only if each type has all of the traits.
macro_rules! implements {
    ($($name:ty),+: $($bounds:tt)+) => {{
        fn check<T: $($bounds)+>() {}
        $(check::<$name>();)+
    }};
}

mod probing;
mod rules;

// `cli` brings the other two features with it.
#[cfg(any(feature = "generate", feature = "cli"))]
mod generating;
#[cfg(any(feature = "shakmaty", feature = "cli"))]
mod interop;

#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod process;
#[cfg(feature = "cli")]
mod server;
#[cfg(feature = "cli")]
mod uci;

use std::fmt::{Debug, Display};
use std::fs;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};

use antitb::{Material, Position};
use tempfile::TempDir;

/// White wins in two plies by Kd2 or Ke2, draws by Kc4, and loses by Kc2.
const KINGS: &str = "8/8/8/8/8/3K4/8/4k3 w - - 0 1";
/// Black wins, at a distance of 32.
const ROOK: &str = "8/8/8/3K4/8/8/8/5r2 b - - 0 1";
/// Only a rook wins, and only a king draws.
const PROMOTION: &str = "8/P7/8/8/8/8/8/7k w - - 0 1";
/// White has no move: a win under lichess rules, and a draw under fics rules.
const STALEMATE: &str = "8/8/8/8/8/p7/P7/8 w - - 0 1";

/// What every public type has.
trait Shared: Debug + Send + Sync + Unpin + 'static {}
impl<T: Debug + Send + Sync + Unpin + 'static> Shared for T {}

/// What every public type has that holds no I/O error.
trait Plain: Shared + UnwindSafe + RefUnwindSafe {}
impl<T: Shared + UnwindSafe + RefUnwindSafe> Plain for T {}

fn fixture(name: &str) -> PathBuf {
    let folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    let mut paths = folders.map(|folder| folder.join("tests/fixtures").join(name));
    paths.find(|path| path.exists()).expect(name)
}

/// A new folder with only these files of the released tables.
fn folder_with(files: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in files {
        let bytes = fs::read(fixture("tables-v1").join(file)).unwrap();
        fs::write(folder.path().join(file), bytes).unwrap();
    }
    folder
}

fn fen(text: &str) -> Position {
    text.parse().expect(text)
}

fn material(name: &str) -> Material {
    name.parse().expect(name)
}

fn play(start: Position, moves: &str) -> Position {
    moves.split(' ').fold(start, |at, uci| at.play(at.parse_uci(uci).expect(uci)).unwrap())
}

fn names(items: impl IntoIterator<Item: Display>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

#[test]
fn the_crate_offers_the_released_features() {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.toml");
    let manifest = fs::read_to_string(manifest).unwrap().replace(' ', "");
    let (_, rest) = manifest.split_once("\n[features]").unwrap();
    let features = rest.split("\n[").next().unwrap();
    let list = |name: &str| {
        let (_, rest) = features.split_once(&format!("\n{name}=[")).expect(name);
        rest.split(']').next().unwrap()
    };
    for name in ["cli", "generate", "shakmaty", "train"] {
        list(name);
    }
    assert!(list("default").contains("\"cli\""));
}
