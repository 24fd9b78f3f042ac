use std::collections::BTreeMap;
use std::path::Path;
use std::process::Stdio;
use std::sync::OnceLock;
use std::time::Duration;

use crate::common::{antitb, command, run};
use crate::{assert_has, table_files};

/// Pawns on both sides, like men, and a four-man table with cursed wins.
const REQUEST: [&str; 5] = ["generate", "KPvP", "NNvB", "KBNvK", "RRvRR"];

/// What an undisturbed run on one thread writes.
fn expected() -> &'static BTreeMap<String, Vec<u8>> {
    static FILES: OnceLock<BTreeMap<String, Vec<u8>>> = OnceLock::new();
    FILES.get_or_init(|| {
        let folder = tempfile::tempdir().unwrap();
        run(command(folder.path(), &REQUEST).args(["--threads", "1"]), b"").exits(0);
        table_files(folder.path())
    })
}

#[track_caller]
fn assert_no_wrong_file(folder: &Path) -> usize {
    let files = table_files(folder);
    for (name, bytes) in &files {
        assert!(expected().get(name) == Some(bytes), "{name} differs");
    }
    files.len()
}

#[track_caller]
fn assert_complete(folder: &Path) {
    assert_eq!(assert_no_wrong_file(folder), expected().len());
}

#[test]
fn threads_and_vector_paths_do_not_change_a_byte() {
    for (threads, path) in [("2", "portable"), ("3", "avx2"), ("16", "avx512")] {
        let folder = tempfile::tempdir().unwrap();
        let mut generate = command(folder.path(), &REQUEST);
        run(generate.args(["--threads", threads]).env("ANTITB_SIMD", path), b"").exits(0);
        assert_complete(folder.path());
    }
}

#[test]
fn a_killed_generator_leaves_no_wrong_file_and_the_same_command_finishes() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(11));
    let mut interrupted = 0;
    for round in 1..=20 {
        let mut child = command(folder.path(), &REQUEST).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_micros(rng.u64(..round * 4000)));
        child.kill().unwrap();
        child.wait().unwrap();
        interrupted += usize::from(assert_no_wrong_file(folder.path()) < expected().len());
    }
    assert!(interrupted > 0);
    antitb(folder.path(), &REQUEST).exits(0);
    assert_complete(folder.path());
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_is_reported_and_the_same_command_finishes() {
    let folder = tempfile::tempdir().unwrap();
    let limited = format!("ulimit -f 2; antitb {}", REQUEST.join(" "));
    let reported = format!("trap '' XFSZ; {limited}");
    let failed = run(&mut crate::shell(folder.path(), &reported), b"").exits(1);
    assert_has(&failed.stderr, folder.path().to_str().unwrap());
    assert!(assert_no_wrong_file(folder.path()) < expected().len());

    // Without the trap, the system ends the process in the middle of a write.
    assert_ne!(run(&mut crate::shell(folder.path(), &limited), b"").code, Some(0));
    assert!(assert_no_wrong_file(folder.path()) < expected().len());
    antitb(folder.path(), &REQUEST).exits(0);
    assert_complete(folder.path());
}

#[test]
fn generators_can_share_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| antitb(folder.path(), &REQUEST).exits(0));
        }
    });
    assert_complete(folder.path());
}

#[test]
fn sound_tables_are_skipped() {
    let folder = tempfile::tempdir().unwrap();
    antitb(folder.path(), &["generate", "KvN"]).exits(0);
    let tables = antitb(folder.path(), &["generate", "nvrk", "--json"]).exits(0).json();
    let found: Vec<_> =
        tables.iter().map(|t| format!("{} {}", t["material"], t["built"])).collect();
    assert_eq!(found, [r#""KvN" false"#, r#""RvN" true"#, r#""KRvN" true"#]);
}

#[test]
fn a_dry_run_lists_any_set_in_order_and_writes_nothing() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("tables");
    let args = ["generate", "--men", "6", "--dry-run", "--memory", "1M", "--json"];
    let mut listed = std::collections::HashSet::new();
    for job in antitb(&folder, &args).exits(0).json() {
        assert!(job["dependencies"].as_array().unwrap().iter().all(|name| listed.contains(name)));
        assert_eq!(job["sound"], false);
        for estimate in ["seconds", "memory_bytes", "disk_bytes"] {
            assert!(job[estimate].as_f64().unwrap() > 0.0, "{job}");
        }
        listed.insert(job["material"].clone());
    }
    assert_eq!(listed.len(), 8400);
    let page = antitb(&folder, &["generate", "KRvN", "--dry-run"]).exits(0).stdout;
    assert_has(&page, "3 of 3 tables to build");
    assert!(!folder.exists());
}

#[test]
fn bad_requests_are_refused_before_any_work() {
    let folder = tempfile::tempdir().unwrap();
    for (args, reason) in [
        (&["generate"][..], "MATERIAL"),
        (&["generate", "--men", "8"], "7"),
        (&["generate", "KvK", "KQRBvKQRB"], "8 men"),
        (&["generate", "KXvK"], "'X'"),
        (&["generate", "KvK", "--threads", "0"], "threads"),
        (&["generate", "KvK", "--memory", "lots"], "512M"),
        (&["generate", "KvK", "--rules", "chess"], "fics"),
    ] {
        assert_has(&antitb(folder.path(), args).exits(2).stderr, reason);
    }
    assert!(table_files(folder.path()).is_empty());
}

#[test]
fn seven_men_that_do_not_fit_get_their_floor_and_a_refusal() {
    let folder = tempfile::tempdir().unwrap();
    let generate = |args: &[&str]| {
        antitb(folder.path(), &[&["generate", "--threads", "2", "--memory", "16G"], args].concat())
    };
    let floor = |table| {
        let jobs = generate(&[table, "--dry-run", "--json"]).exits(0).json();
        jobs.iter().filter_map(|job| job["memory_bytes"].as_u64()).max().unwrap()
    };
    assert!(["KKKKKvKK", "KKKKvKKK", "KKKKPvKK"].map(floor).iter().all(|&bytes| bytes < 16 << 30));
    for table in ["KQRBvKQR", "KKNNvKKQ", "KRPPvBNP"] {
        let needed = format!("needs {} MiB of memory", floor(table).div_ceil(1 << 20));
        assert_has(&generate(&[table]).exits(3).stderr, &needed);
    }
    let refusal = generate(&["KRPPvBNP"]).exits(3).stderr;
    assert_has(&refusal, "which KRPPvBNP depends on");
    assert!(!refusal.contains("--threads"), "{refusal}");
    assert_has(&generate(&["KKKKKvKK", "--dtw"]).exits(2).stderr, "too many men");
    assert!(table_files(folder.path()).is_empty());
}

#[test]
fn the_least_memory_of_a_dry_run_is_enough_and_a_byte_less_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let generate =
        |args: &[&str]| antitb(folder.path(), &[&REQUEST[..], &["--threads", "2"], args].concat());
    let jobs = generate(&["--dry-run", "--json"]).exits(0).json();
    let floor = jobs.iter().filter_map(|job| job["memory_bytes"].as_u64()).max().unwrap();
    let stated = format!("{} MiB of memory", floor.div_ceil(1 << 20));
    assert_has(&generate(&["--dry-run"]).exits(0).stdout, &format!("at least {stated}"));

    let refused = generate(&["--memory", &(floor - 1).to_string()]).exits(3);
    assert_has(&refused.stderr, &format!("needs {stated}"));
    assert_has(&refused.stderr, "--threads");
    assert!(table_files(folder.path()).is_empty());
    generate(&["--memory", &floor.to_string()]).exits(0);
    assert_complete(folder.path());
}
