//! The command, run as a user runs it.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

fn run(arguments: &str, input: &[u8]) -> Output {
    let mut child = Command::new(env!("CARGO_BIN_EXE_antitb-games"))
        .args(arguments.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

fn text(arguments: &str, input: &[u8]) -> String {
    let output = run(arguments, input);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn object(arguments: &str, input: &[u8]) -> Value {
    serde_json::from_str(&text(&format!("{arguments} --json"), input)).unwrap()
}

#[test]
fn the_short_diagonal_wins_on_four_by_four() {
    assert_eq!(
        object("hex solve --size 4", b""),
        json!({"winning_moves": ["d1", "c2", "b3", "a4"]})
    );
}

#[test]
fn an_occupied_or_unknown_cell_gets_a_message_and_the_game_goes_on() {
    let shown = text("hex play --size 2 --second human", b"a1\na1\nz9\n\xff\n\nB 1\r\na2\n");
    assert!(shown.contains("a1 is occupied"), "{shown}");
    assert!(shown.contains("\"z9\" is no cell of this board"), "{shown}");
    assert!(shown.ends_with("Moves: a1 b1 a2\nBlack (X, first player) wins.\n"), "{shown}");

    let shown = text("star play --second human", b"a1\nf1\nf1\npass\npass\n");
    assert!(shown.contains("\"a1\" is no cell") && shown.contains("f1 is occupied"), "{shown}");
    assert!(shown.ends_with("Black (X, first player) wins.\n"), "{shown}");
}

#[test]
fn undo_takes_back_a_persons_move_and_the_computers_answer() {
    let moves = |arguments, input| object(arguments, input)["moves"].clone();
    assert_eq!(moves("hex play --playouts 50", b"undo\na1\nundo\n"), json!([]));
    assert_eq!(moves("hex play --second human", b"a1\nb1\nundo\nc1\nquit\n"), json!(["a1", "c1"]));
    let opened = "star play --first random --second human --moves e5";
    assert_eq!(moves(opened, b"swap\nundo\nundo\n"), json!(["e5"]));
}

#[test]
fn a_seed_repeats_a_game_and_its_moves_replay_to_the_same_result() {
    for game in ["hex", "star"] {
        let play = format!("{game} play --first computer --playouts 30 --seed 1");
        let played = object(&play, b"");
        assert_eq!(played, object(&play, b""));
        assert!(played["winner"].is_string());
        let moves: Vec<String> = serde_json::from_value(played["moves"].clone()).unwrap();
        assert_eq!(object(&format!("{game} replay {}", moves.join(" ")), b""), played);
    }
}

#[test]
fn a_move_list_reads_the_same_however_it_was_saved() {
    let expected = json!({
        "moves": ["f1", "swap", "e5", "pass", "pass"],
        "result": "black",
        "score": {"black": 1, "white": 0},
        "winner": "second",
    });
    let typed = "\u{feff}# A short game\r\n1. F1, Swap\r\n2.e5;\tpass\r\n\r\n3) pass";
    let little: Vec<_> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<_> = typed.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for input in [b"f1 swap e5 pass pass", typed.as_bytes(), &little, &big] {
        assert_eq!(object("star replay --file -", input), expected);
    }
}

#[test]
fn the_printed_line_of_moves_replays_as_it_stands() {
    let shown = text("star play --second human", b"f1\nswap\ne5\nquit\n");
    let line = shown.lines().find(|line| line.starts_with("Moves: ")).unwrap();
    let replayed = object("star replay --file -", line.as_bytes());
    assert_eq!(replayed["moves"], json!(["f1", "swap", "e5"]));
}

#[test]
fn a_comment_ends_with_its_argument() {
    assert_eq!(object("hex replay a1#weak b2", b"")["moves"], json!(["a1", "b2"]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_not_reported_as_an_illegal_move() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_antitb-games"));
    let output = command.args(["hex", "replay", "a1"]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    for (arguments, code, cause) in [
        ("hex replay a1 b2 a1", 1, "move 3: a1 is occupied"),
        ("hex replay a1 swap", 1, "--swap"),
        ("hex replay --file absent.txt", 2, "cannot read absent.txt"),
        ("hex replay --file -", 2, "holds no moves"),
        ("star replay #comment", 2, "holds no moves"),
        ("hex play --size 20", 2, "1..=19"),
        ("hex solve --size 11", 2, "1..=5"),
        ("star play --time nan", 2, "positive number of seconds"),
        ("derby --games 0", 2, "--games"),
    ] {
        let output = run(arguments, b"");
        assert_eq!(output.status.code(), Some(code), "{arguments}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{arguments}");
    }
}

#[test]
fn the_same_seed_gives_the_same_derby() {
    let derby = text("derby --seed 1", b"");
    assert_eq!(derby, text("derby --seed 1", b""));
    assert_ne!(derby, text("derby --seed 2", b""));
}

#[test]
fn a_derby_prints_each_turns_number_and_board_and_then_the_winner() {
    let derby = text("derby --seed 1", b"");
    let (turns, winners) = derby.split_at(derby.find("Winner: ").unwrap());
    let lines: Vec<_> = turns.lines().collect();
    for (number, turn) in (1..).zip(lines.chunks(9)) {
        assert_eq!((turn[0], turn.len()), (number.to_string().as_str(), 9));
        let is_row = |row: &&str| row.len() == 8 && row.chars().all(|c| "KQRBNP ".contains(c));
        assert!(turn[1..].iter().all(is_row), "{turn:?}");
    }
    let standing = lines[lines.len() - 8..].concat().replace(' ', "").len();
    assert_eq!(winners.lines().count(), standing);

    let tally = object("derby --seed 1 --games 1", b"");
    assert_eq!(tally["turns"]["max"], lines.len() / 9);
    assert!(winners.contains(tally["pieces"][0]["from"].as_str().unwrap()));
}
