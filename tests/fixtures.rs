//! Files that a release wrote must open in every later one. Add fixtures; never rewrite them.
#![cfg(feature = "cli")]

mod common;

use std::path::Path;

use antitb::{Rules, Tablebase, Wdl};

#[test]
fn version_1_tables_open_whole() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/tables-v1");
    let reports =
        common::antitb(&folder, &["verify", "--sample", "3000", "--json"]).exits(0).json();
    assert_eq!(reports.len(), 34);
    assert!(reports.iter().all(|report| report["digest_known"] == true));

    let tables = Tablebase::open(folder, Rules::Lichess);
    let value = tables.value(&"8/8/8/3K4/8/8/8/5r2 b".parse().unwrap()).unwrap();
    assert_eq!((value.wdl, value.dtz), (Wdl::Win, 32));
}
