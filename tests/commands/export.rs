//! `export syzygy` and `export tables`. `.ci/checks/30-engines.sh` reads the former with python-chess.

use std::path::Path;

use crate::common::{antitb, three_man_tables, three_man_tables_with_dtw};
use crate::{Scratch, assert_has, copy_of_tables, table_files};

#[test]
fn a_syzygy_reader_finds_our_values_in_every_position() {
    // Between them: each kind of leading group, both sides' pawns, equal sides, and cursed wins.
    let names =
        ["KvR", "NvN", "PvP", "KRvN", "KKvK", "BPvN", "PPvR", "KPvP", "PPvP", "KKvKK", "RRRvN"];
    let (tables, out) = (Scratch::new(), Scratch::new());
    let (out, sampled) = (out.path("syzygy"), ["KBNvK", "NNvBR", "NPvNP"]);
    tables.antitb(&[&["generate"], &names[..], &sampled].concat()).exits(0);
    tables.antitb(&[&["export", "syzygy", "--out", &out], &names[..], &sampled].concat()).exits(0);
    let verify =
        |args: &[&str]| tables.antitb(&[&["verify", "--against", &out], args].concat()).exits(0);
    verify(&["KvR", "NvN", "PvP", "KKvK", "PPvP"]);
    verify(&[&names[..], &sampled, &["--sample", "500"]].concat());
}

#[test]
fn each_rule_set_has_its_own_endings_and_threads_change_no_byte() {
    let (tables, out) = (Scratch::new(), Scratch::new());
    tables.antitb(&["generate", "KPvR", "--rules", "fics"]).exits(0);
    let [one, four] = ["1", "4"].map(|threads| {
        let folder = out.path(threads);
        let args = ["export", "syzygy", "KPvR", "--rules", "fics", "--threads", threads, "--json"];
        assert_eq!(
            tables.antitb(&[&args[..], &["--out", &folder]].concat()).exits(0).json().len(),
            12
        );
        ["KPvR.stbw", "KPvR.stbz"].map(|name| std::fs::read(Path::new(&folder).join(name)).unwrap())
    });
    assert!(one == four);
}

#[test]
fn what_cannot_be_exported_is_refused_before_any_file_is_written() {
    let (tables, scratch) = (copy_of_tables(""), Scratch::new());
    let out = scratch.path("out");
    let export = |format, args: &[&str]| {
        antitb(tables.path(), &[&["export", format, "--out", &out], args].concat())
    };
    assert_has(&export("syzygy", &["KQRvKBN"]).exits(2).stderr, "format is 5");
    assert_has(&export("tables", &["KQRBNPPPvKQRBNPPP"]).exits(2).stderr, "too many men");
    for format in ["syzygy", "tables"] {
        assert_has(&export(format, &["KRvBN"]).exits(3).stderr, "antitb generate KRvBN");
        export(format, &[]).exits(2);
    }
    std::fs::write(tables.path().join("KvN.dtz"), "no table").unwrap();
    assert_has(&export("tables", &["KRvN"]).exits(1).stderr, "KvN.dtz is damaged");
    assert!(!Path::new(&out).exists());
    assert_has(&export("syzygy", &["KvR", "--memory", "1M"]).exits(3).stderr, "of memory");
    let own = ["export", "tables", "KvR", "--out", tables.path().to_str().unwrap()];
    assert_has(&antitb(tables.path(), &own).exits(2).stderr, "write elsewhere");
}

#[test]
fn a_copy_has_all_that_its_table_depends_on() {
    let copy = Scratch::new();
    antitb(three_man_tables_with_dtw(), &["export", "tables", "nvrp", "--out", &copy.path("")])
        .exits(0);
    let (copied, all) = (table_files(copy.0.path()), table_files(three_man_tables()));
    assert!(copied.len() < all.len() / 4 && copied.iter().all(|(name, bytes)| all[name] == *bytes));
    assert!(
        copy.antitb(&["verify", "--json"])
            .exits(0)
            .json()
            .iter()
            .all(|report| report["dtw"] == true)
    );
}

#[test]
fn a_copy_never_replaces_tables_of_other_rules_or_a_later_release() {
    let later = Scratch::new();
    let sound = std::fs::read(three_man_tables_with_dtw().join("KvR.dtw")).unwrap();
    later.file("KvR.dtw", crate::sealing::edited(&sound, [(6, 9)]));
    let copy = ["export", "tables", "KvR", "--out", &later.path("")];
    assert_has(&antitb(three_man_tables_with_dtw(), &copy).exits(1).stderr, "upgrade");

    let other = Scratch::new();
    other.antitb(&["generate", "KvR", "--rules", "fics"]).exits(0);
    antitb(three_man_tables(), &["export", "tables", "KvR", "--out", &other.path("")]).exits(1);
    other.antitb(&["verify", "--rules", "fics"]).exits(0);
}
