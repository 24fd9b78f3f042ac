use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use crate::common::{Run, antitb, command, run, three_man_tables};
use crate::{KINGS, assert_has};

const BATCH: [&str; 5] = ["probe", "--json", "--no-moves", "--batch", "-"];

fn batch(input: &[u8]) -> Run {
    run(&mut command(three_man_tables(), &BATCH), input)
}

fn spawn_batch() -> Child {
    let mut command = command(three_man_tables(), &BATCH);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn a_fen_without_quotes_is_one_position() {
    let words: Vec<_> = KINGS.split(' ').collect();
    let args = [&["probe", "--json"], &words[..], &words[..2], &[KINGS]].concat();
    let answers = antitb(three_man_tables(), &args).exits(0).json();
    assert_eq!(answers.iter().map(|answer| &answer["fen"]).collect::<Vec<_>>(), [KINGS; 3]);
}

#[test]
fn a_file_saved_on_windows_gives_the_same_answers() {
    let clean = batch(format!("{KINGS}\n{KINGS}\n").as_bytes()).exits(0);
    assert_eq!(clean.json().len(), 2);
    let text = format!("\u{feff}# twö kings\r\n\"{KINGS}\"\r\n \r\n{}", KINGS.replace(' ', "\t"));
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let args = [&BATCH[..4], &[file.path().to_str().unwrap()]].concat();
        assert_eq!(antitb(three_man_tables(), &args).exits(0).stdout, clean.stdout);
    }
}

#[test]
fn a_row_without_an_answer_keeps_its_place_and_the_batch_goes_on() {
    let long = "8".repeat(1 << 20);
    let rows = format!("\n# note\nP7/8/8/8/8/8/8/k7 w\nkk6/8/8/8/8/8/8/6KK w\n{long}\n{KINGS}\n");
    let answers = batch(&[rows.as_bytes(), b"\xff\xfe\n"].concat()).exits(2).json();
    assert_eq!(answers.len(), 5);
    assert_eq!(answers[3]["dtz"], 2);
    for (at, line, reason) in
        [(0, 3, "back rank"), (1, 4, "KKvKK"), (2, 5, "longer"), (4, 7, "FEN")]
    {
        assert_eq!(answers[at]["line"], line);
        assert_has(answers[at]["error"].as_str().unwrap(), reason);
    }
}

#[test]
fn a_batch_for_people_has_one_row_for_each_position() {
    let input = format!("{KINGS}\nnonsense\n");
    let rows = run(&mut command(three_man_tables(), &["probe", "--batch", "-"]), input.as_bytes());
    let rows = rows.exits(2).stdout;
    assert!(rows.starts_with(&format!("{KINGS}\twin\t2\t2\tKd2 Ke2 ")), "{rows}");
    assert_has(&rows, "\n# line 2: unreadable FEN");
}

#[test]
fn an_empty_batch_prints_only_a_warning() {
    let empty = batch(b"# nothing\n\n").exits(0);
    assert_eq!(empty.stdout, "");
    assert_has(&empty.stderr, "no positions");
}

#[test]
fn an_unreadable_batch_file_is_named() {
    for path in ["no-such-file.txt", env!("CARGO_TARGET_TMPDIR")] {
        assert_has(&antitb(three_man_tables(), &["probe", "--batch", path]).exits(2).stderr, path);
    }
}

#[test]
fn each_row_is_answered_before_the_next_arrives() {
    let mut child = spawn_batch();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for ending in ["\n", "\r\n", "\n# a comment\n8/8/"] {
        write!(input, "{KINGS}{ending}").unwrap();
        assert_has(&answers.next().unwrap().unwrap(), "\"win\"");
    }
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn a_closed_pipe_ends_an_endless_batch_quietly() {
    let mut child = spawn_batch();
    drop(child.stdout.take());
    let mut input = child.stdin.take().unwrap();
    while writeln!(input, "{KINGS}").is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_a_failure() {
    let script = format!("antitb probe '{KINGS}' > /dev/full");
    let failed = run(&mut crate::shell(three_man_tables(), &script), b"").exits(1);
    assert_has(&failed.stderr, "cannot write");
}

#[test]
#[cfg(target_os = "linux")]
fn a_batch_does_not_grow_with_its_rows() {
    let mut child = spawn_batch();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut peak_kib_after = |thousands| {
        for _ in 0..4 * thousands {
            input.write_all(format!("{KINGS}\nnonsense\n").repeat(125).as_bytes()).unwrap();
            assert_eq!(answers.by_ref().take(250).count(), 250);
        }
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let peak = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
        peak.parse::<u64>().unwrap()
    };
    let (early, late) = (peak_kib_after(20), peak_kib_after(200));
    assert!(late < early + 1024, "{early} KiB grew to {late} KiB");
    drop(input);
    child.wait().unwrap();
}
