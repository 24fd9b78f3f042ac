use std::io::Cursor;

use antitb_rules::testing::seeded;
use antitb_rules::{Position, Rules};
use bstr::ByteSlice;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::san;
use crate::text::Rows;

/// Each line in SAN, then its complaint if it has one; or the reason why its game is unreadable.
fn read(text: &str) -> Vec<String> {
    let describe = |game: Result<Game, Unreadable>| match game {
        Err(fault) => vec![format!("row {}: {}", fault.row, fault.reason)],
        Ok(game) => {
            let describe = |leaf| {
                let line = game.line(leaf);
                let complaint =
                    game.illegal_move(leaf).map(|(ply, text)| format!(" [{ply}: {text}]"));
                san::write_line(&line.start, &line.moves) + &complaint.unwrap_or_default()
            };
            game.leaves().into_iter().map(describe).collect()
        }
    };
    games(text.as_bytes(), Position::START).into_iter().flat_map(describe).collect()
}

#[test]
fn every_notation_gives_the_same_line() {
    for text in [
        "e4 b5 Bxb5 Nf6",
        "e2e4 b7b5 f1b5 g8f6",
        "E2E4, B7B5, F1B5, G8F6",
        "1.e4?? b5 2.G:b5 2…Sf6 0-1 {refuted}",
        "1. e2-e4 $4 1... b7-b5! 2. Bf1xb5+ +- Ng8-f6 ; and so on",
        "1. e4\n1. ... b5 2. Bxb5 Nf6 # a note",
        "e4 b5 Bxb5 Nf6 // a note",
        "1.e4 b5. 2.Bxb5!. Nf6.",
        "1.e4 b5 2.Bxb5 Nf6... 0-1.",
        "{\"Best\" by test} 1. e4 b5 2. Bxb5 Nf6",
        "[A \"\"]\n1. e4\n{\"depth\": 3} b5 2. Bxb5 Nf6",
        "1 e4 b5 2 ♗b5 ♞f6 ½–½",
        "# a title\n\n1. e4\nb5 2.\nBxb5\nNf6 *\n",
        "[Event \"A \\\"b\\\" ]\"]\n[Variant \"Anti-chess\"]\n\n% skip\n1. e4 {a\n1. b}\n\nb5\nBxb5 Nf6",
    ] {
        assert_eq!(read(text), ["1. e4 b5 2. Bxb5 Nf6"], "{text}");
    }
}

#[test]
fn without_tags_a_row_is_a_line() {
    let expected = ["1. e3 d5", "1. e3", "1. d4 e5"];
    assert_eq!(read("e3 d5\ne3\nd4 e5"), expected);
    assert_eq!(read("1. e3 d5\n1.e3 {x}\n\n1. d4 e5"), expected);
    assert_eq!(read("1. e3 d5\ne2e3\nd2d4 e7e5 1-0"), expected);
}

#[test]
fn rows_stay_apart_whatever_their_first_number_and_after_an_open_brace() {
    assert_eq!(read("40. e3 d5\n40. d4 e5\n41. dxe5"), ["1. e3 d5", "1. d4 e5 2. dxe5"]);
    assert_eq!(read("e3 {a\nd4\nd3 {b}")[1..], ["1. d4", "1. d3"]);
}

#[test]
fn a_line_is_a_path_through_the_variations() {
    let text = "[A \"\"]\n1. e3 (\n1. d4) d5 (1... d6 (1... a6) 2. Qg4) 2. Qg4 *\n[A \"\"]\n1. a3";
    assert_eq!(read(text), ["1. e3 d5 2. Qg4", "1. e3 d6 2. Qg4", "1. e3 a6", "1. d4", "1. a3"]);
}

#[test]
fn a_bad_move_is_explained_and_spoils_only_its_own_lines() {
    assert_eq!(
        read("1. e3 b5 2. a3 (2. Bxb5) a6\nO-O\ne5\nhello\n1. Nc3 a6 2. e3 a5 3. Ne2"),
        [
            "1. e3 b5 [3: 2. a3 is not legal: Bxb5 is compulsory]",
            "1. e3 b5 2. Bxb5",
            " [1: 1. O-O is not legal: antichess has no castling]",
            " [1: 1. e5 is not legal: White has no such move]",
            " [1: 1. hello is no move in SAN or UCI notation]",
            "1. Nc3 a6 2. e3 a5 [5: 3. Ne2 is ambiguous: it could be Nge2 or Nce2]",
        ]
    );
}

#[test]
fn a_full_stop_joins_no_rows() {
    assert_eq!(read("e3 d5!.\nd4 e5 .\nd3."), ["1. e3 d5", "1. d4 e5", "1. d3"]);
}

#[test]
fn a_side_line_is_a_comment_from_its_null_move_on() {
    for null in ["--", "Z0", "0000", "@@@@"] {
        let text = format!(
            "1. e3 d5 ({{Threat:}} 1... {null} 2. Qg4 {{so}} (2. {null}))\n(1... d6 2. {null} a6) 2. Qg4 *"
        );
        assert_eq!(read(&text), ["1. e3 d5 2. Qg4", "1. e3 d6"]);
        let game = games(text.as_bytes(), Position::START).remove(0).unwrap();
        let written = to_pgn(&game, Rules::Lichess).replace("\n", " ");
        assert!(
            written.contains_str(format!("{{ Threat: }} {{ {null} 2. Qg4 so ( 2. {null} ) }}"))
        );
        assert!(read(&format!("1. e3 {null} 2. Qg4"))[0].contains("a null move"));
    }
    assert!(read("1. e3 (1. --\n1. d3")[0].contains("never closed"));
}

#[test]
fn letters_of_another_language_are_named_as_the_cause() {
    for word in ["Dg4", "Lxb5", "Cf3", "Tae1", "e8D", "e8=T", "Фg4", "Крe2"] {
        assert!(read(&format!("e3 d5 {word}"))[0].contains("another language"), "{word}");
    }
    assert!(read("Draw")[0].contains("no move in SAN"));
}

#[test]
fn a_fen_tag_sets_the_start() {
    let text = "[FEN \"8/8/8/8/8/8/p6P/8 b - - 0 7\"]\n7... a1H 8. h4 *\n[FEN \"8/8/8/8/8/8/p6P/8 b\"]\na1";
    let lines = read(text);
    assert_eq!(lines[0], "7... a1=Q 8. h4");
    assert!(lines[1].contains("must promote"), "{lines:?}");
}

#[test]
fn what_follows_a_fen_is_moves_unless_it_is_epd() {
    let after = |rest: &str| read(&format!("8/8/8/8/8/3K4/8/4k3{rest}"));
    for rest in [
        " w - - 0 1 Kc2 ; my note",
        " w - - 0 1 moves d3c2 ; my note",
        " w - - 0 1 Kc2 {a; b}",
        " w - - Kc2 ; my note",
        "_w_-_-_0_1 Kc2",
        " w 1.Kc2 *",
    ] {
        assert_eq!(after(rest), ["1. Kc2"], "{rest}");
    }
    assert_eq!(read("lichess.org/editor/8/8/8/8/8/3K4/8/4k3_w Kc2"), ["1. Kc2"]);
    for rest in [
        " w - - am Kc3 Kc2",
        " w - - id \"test 1\"",
        " w - - 0 1 bm Kd2; pv 1. Kd2;",
        " w - - c3 \"Kc2\";",
        " w - e6; Kc2",
        " w {Kc2}",
        " w - - 0 1 // Kc2",
        " w - - 0 1 # Kc2",
        " w - - 0 1 1-0",
    ] {
        assert_eq!(after(rest), [""], "{rest}");
    }
    assert_eq!(read("[FEN \"8/8/8/8/8/3K4/8/4k3 b\"]\n[FEN \"8/8/8/8/8/3K4/8/4k3 w\"]").len(), 2);
}

#[test]
fn a_tag_keeps_its_backslashes() {
    let tags = b"[A \"C:\\games\\x\"]\n[B \"C:\\games\\\"]\n[C \"\x95\x5c\x8e\"]\n";
    let game = games(&[tags, &b"e3 \xbd-\xbd"[..]].concat(), Position::START).remove(0).unwrap();
    assert!(to_pgn(&game, Rules::Lichess).starts_with(tags) && game.result == "1/2-1/2");
}

#[test]
fn an_unreadable_game_leaves_the_next_alone() {
    let deep = format!("1. e3 {}", "( d3 ".repeat(100_000));
    let long = "Nf3 Nf6 Ng1 Ng8 ".repeat(501);
    for (text, reason) in [
        ("[Variant \"Standard\"]\n1. e4 *", "not antichess"),
        ("[FEN \"8/8\"]\n1. e4 *", "FEN"),
        ("[Event x]\n1. e4 *", "a tag is not"),
        ("1. e3 ) d5", "closes nothing"),
        ("1. e3 ( 1. d3", "never closed"),
        ("1. e3 {note", "never closed"),
        (&deep, "nested more than 200"),
        (&long, "longer than 2000"),
    ] {
        let lines = read(&format!("{text}\n1. a3"));
        assert!(lines[0].starts_with("row 1") && lines[0].contains(reason), "{lines:?}");
        assert_eq!(lines[1..], ["1. a3"], "{reason}");
    }
}

#[test]
fn what_is_written_is_read_back() {
    let text = "[Event \"a \\\\ \\\"b\\\"\"]\n{start} 1. e3! {good} (1. d4 e5 $2) d5 (d6 ; x } y\n) Qg4 1-0";
    let game = games(text.as_bytes(), Position::START).remove(0).unwrap();
    let written = to_pgn(&game, Rules::Lichess);
    let again = games(&written, Position::START).remove(0).unwrap();
    assert_eq!(read(str::from_utf8(&written).unwrap()), read(text));
    assert_eq!((&again.tags[0].1, again.result), (&r#"a \\ \"b\""#.as_bytes().to_vec(), "1-0"));
    assert_eq!(to_pgn(&again, Rules::Lichess), written);
}

fn soup() -> Vec<&'static str> {
    "e3|e6|Nf3|Nf6|1.|2...|…|(|)|{|}|[A \"|\"]|;|$|9|\n| | | |*|1-0|!?|#|%|G:|é|\\|--|{\"id\":|{\"moves\":\"e3\"}|[|]"
        .split('|')
        .collect()
}

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn any_soup_of_tokens_is_read_and_written_back(pieces in vec(select(soup()), 0..30)) {
        assert_round_trip(pieces.concat().as_bytes());
    }

    #[test]
    fn a_narrow_window_reads_the_same_games(pieces in vec(select(soup()), 0..60), window in 1..40usize) {
        let text = pieces.concat() + "\n";
        let whole = Vec::from_iter(games(text.as_bytes(), Position::START).into_iter().map(spell));
        prop_assert_eq!(streamed(&text, window, usize::MAX / 2), whole);
    }
}

fn spell(game: Result<Game, Unreadable>) -> String {
    match game {
        Ok(game) => format!("row {}: {}", game.row, to_pgn(&game, Rules::Lichess).as_bstr()),
        Err(fault) => format!("row {}: {}", fault.row, fault.reason),
    }
}

fn streamed(text: &str, window: usize, limit: usize) -> Vec<String> {
    let rows = Rows::new(String::new(), Cursor::new(text.to_owned()), limit);
    Games::new(rows, Position::START, window, limit).map(|game| spell(game.unwrap())).collect()
}

#[test]
fn a_game_past_the_limit_costs_no_other_game() {
    let sound = "[Event \"x\"]\n[Site \"y\"]\n\n1. e3 d5 *\n\n";
    let long = format!("[Event \"x\"]\n\n{}*\n\n", "Nf3 Nf6\nNg1 Ng8\n".repeat(100));
    for spoiler in [&long, "[Event \"x\"]\n\n1. e3 { never closed\n\n"] {
        let games = streamed(&[sound, spoiler, &sound.repeat(50)].concat(), 16, 500);
        assert!(games[1].starts_with("row 6: it is longer than"), "{games:?}");
        assert_eq!(
            (games.len(), games.iter().filter(|game| game.contains("1. e3 d5")).count()),
            (52, 51)
        );
    }
}

#[test]
fn a_comment_before_a_variation_s_first_move_stays_there() {
    let text = b"1. e3 b5 ( {Alternatively} $142 1... e6 {French} ) ( {no move} ) *";
    let game = games(text, Position::START).remove(0).unwrap();
    let written = String::from_utf8(to_pgn(&game, Rules::Lichess)).unwrap().replace('\n', " ");
    let moves = "1. e3 { no move } 1... b5 ( { Alternatively } 1... e6 $142 { French } ) *";
    assert!(written.contains(moves), "{written}");
    let game = games(b"1. e3 b5 ( {kept} 1... Ke4 ) *", Position::START).remove(0).unwrap();
    assert!(String::from_utf8(to_pgn(&game, Rules::Lichess)).unwrap().contains("e3 { kept }"));
}

#[test]
fn a_game_s_link_and_date_are_read_where_it_has_them() {
    let json = r#"{"id":"abcd1234","createdAt":1709251199000,"moves":"e3"}"#;
    for (text, link, date) in [
        (json, Some("https://lichess.org/abcd1234"), Some("2024-02-29")),
        (r#"{"createdAt":18446744073709551615,"moves":"e3"}"#, None, None),
        ("[Site \"Paris\"] [Date \"1994.??.??\"] e3", None, Some("1994")),
        ("[Site \"javascript:x\"] [Date \"????.??.??\"] e3", None, None),
    ] {
        let game = games(text.as_bytes(), Position::START).remove(0).unwrap();
        assert_eq!((game.link().as_deref(), game.date().as_deref()), (link, date), "{text}");
    }
}
