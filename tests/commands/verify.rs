use crate::assert_has;
use crate::common::{antitb, three_man_tables};

#[test]
fn every_table_of_up_to_three_men_follows_from_its_successors() {
    let reports = antitb(three_man_tables(), &["verify", "--json"]).exits(0).json();
    assert_eq!(reports.len(), 147);
    assert!(reports.iter().all(|report| report["ok"] == true && report["mismatches"] == 0));
    let positions =
        |name| reports.iter().find(|r| r["material"] == name).unwrap()["positions"].clone();
    // By Burnside's lemma, and with seven pairs of files on which White can take en passant.
    assert_eq!(positions("KvR"), 2 * (64 * 63 + 2 * 8 * 7) / 8);
    assert_eq!(positions("PvP"), 48 * 47 / 2 + 7);
}

#[test]
fn tables_with_pawns_follow_from_fics_rules() {
    let folder = tempfile::tempdir().unwrap();
    antitb(folder.path(), &["generate", "PPvP", "--rules", "fics"]).exits(0);
    antitb(folder.path(), &["verify", "PvP", "BPvP", "PPvP", "--rules", "fics"]).exits(0);
}

#[test]
fn a_sample_has_the_size_that_was_asked_for() {
    let args = ["verify", "nvrk", "--sample", "1001", "--json"];
    let report = antitb(three_man_tables(), &args).exits(0).json().remove(0);
    assert_eq!(report["material"], "KRvN");
    assert_eq!(report["positions"], 1001);
    assert_eq!(report["digest"].as_str().unwrap().len(), 16);
}

#[test]
fn nothing_to_check_is_no_success() {
    let empty = tempfile::tempdir().unwrap();
    assert_has(&antitb(empty.path(), &["verify"]).exits(3).stderr, "no tables");
    assert_has(&antitb(empty.path(), &["verify", "KvK"]).exits(3).stderr, "antitb generate KvK");
    let against = ["verify", "--against", empty.path().to_str().unwrap()];
    antitb(three_man_tables(), &against).exits(3);
    assert_has(
        &antitb(three_man_tables(), &[&against[..], &["KvK"]].concat()).exits(3).stderr,
        "KvK.gtbw",
    );
    antitb(three_man_tables(), &["verify", "--against", "no-such-folder"]).exits(2);
}
