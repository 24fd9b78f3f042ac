//! Writes a game as PGN.

use antitb_rules::{Color, Position, Rules};
use bstr::ByteSlice;

use super::read::SOURCE_VARIANT;
use super::{Game, numbered};
use crate::san;

const ROW_CHARS: usize = 79;

/// Every program can read the result, lichess included. An illegal move becomes a comment.
pub fn to_pgn(game: &Game, rules: Rules) -> Vec<u8> {
    let mut text = Vec::new();
    for (name, value) in tags(game, rules) {
        text.extend(
            [b"[", name.as_bytes(), b" \"", &with_quotes_escaped(&value), b"\"]\n"].concat(),
        );
    }
    let mut words = Vec::new();
    write_notes(game, 0, &mut words);
    write_continuation(game, 0, true, &mut words);
    words.push(game.result.into());
    let mut width = ROW_CHARS;
    for word in words {
        let fits = width + 1 + word.len() <= ROW_CHARS;
        text.push(if fits { b' ' } else { b'\n' });
        width = word.len() + if fits { width + 1 } else { 0 };
        text.extend(word);
    }
    text.extend(b"\n\n");
    text
}

fn with_quotes_escaped(value: &[u8]) -> Vec<u8> {
    let (mut escaped, mut is_escaped) = (Vec::new(), false);
    for &byte in value {
        escaped.extend((byte == b'"' && !is_escaped).then_some(b'\\'));
        escaped.push(byte);
        is_escaped = byte == b'\\' && !is_escaped;
    }
    escaped
}

/// Lichess takes any Variant but `Antichess` for chess, and reads only the usual form of a FEN.
fn tags(game: &Game, rules: Rules) -> Vec<(String, Vec<u8>)> {
    let mut tags = game.tags.clone();
    let has = |name: &str| game.tags.iter().any(|tag| tag.0.eq_ignore_ascii_case(name));
    let mut set = |name: &str, value: &str| {
        let place = tags.iter().position(|tag| tag.0.eq_ignore_ascii_case(name));
        tags.retain(|tag| !tag.0.eq_ignore_ascii_case(name));
        tags.insert(place.unwrap_or(tags.len()), (name.into(), value.into()));
    };
    if !has("Result") {
        set("Result", game.result);
    }
    set("Variant", "Antichess");
    if game.has_castling {
        set(SOURCE_VARIANT, "Giveaway");
    } else if game.rules.unwrap_or(rules) == Rules::Fics {
        set(SOURCE_VARIANT, "Suicide");
    }
    let start = &game.nodes[0];
    if start.position != Position::START || has("FEN") {
        let castling = format!(" {} ", start.castling.letters(&start.position));
        set("SetUp", "1");
        set("FEN", &start.position.to_string().replacen(" - ", &castling, 1));
    }
    tags
}

fn write_continuation(game: &Game, mut node: usize, mut is_broken: bool, words: &mut Vec<Vec<u8>>) {
    loop {
        let children = game.nodes[node].children.iter().copied();
        let mut legal = children.filter(|&child| game.nodes[child].mv().is_some());
        let Some(main) = legal.next() else { return };
        is_broken = write_move(game, main, is_broken, words);
        for other in legal {
            words.push("(".into());
            let has_notes = write_move(game, other, true, words);
            write_continuation(game, other, has_notes, words);
            words.push(")".into());
            is_broken = true;
        }
        node = main;
    }
}

/// Says whether comments follow, after which Black's move needs its number again.
fn write_move(game: &Game, node: usize, is_broken: bool, words: &mut Vec<Vec<u8>>) -> bool {
    let before = &game.nodes[game.nodes[node].parent].position;
    let name = game.nodes[node].mv().map(|m| san::write(before, m)).unwrap_or_default();
    let preface = &game.nodes[node].preface;
    words.extend(preface.iter().map(|comment| braced(comment)));
    let needs_number = is_broken || !preface.is_empty() || before.turn() == Color::White;
    words.push(if needs_number { numbered(before, &name) } else { name }.into());
    words.extend(game.nodes[node].nags.iter().map(|nag| format!("${nag}").into()));
    write_notes(game, node, words)
}

fn write_notes(game: &Game, node: usize, words: &mut Vec<Vec<u8>>) -> bool {
    let node = &game.nodes[node];
    let complaints = node.children.iter().filter_map(|&child| game.nodes[child].step.complaint());
    let complaints = complaints.map(String::into_bytes);
    let before = words.len();
    for comment in node.comments.iter().map(|comment| comment.to_vec()).chain(complaints) {
        words.push(braced(&comment));
    }
    words.len() > before
}

fn braced(comment: &[u8]) -> Vec<u8> {
    [b"{ ", &comment.replace("}", ")").replace("\n", " ")[..], b" }"].concat()
}

/// Panics unless each readable game of a text keeps its legal moves when written and read again.
/// The property test and the fuzzer share this.
pub fn assert_round_trip(text: &[u8]) {
    let legal = |game: &Game| game.nodes.iter().filter_map(super::Node::mv).count();
    for game in super::games(text, Position::START).into_iter().flatten() {
        let written = to_pgn(&game, Rules::Lichess);
        let again =
            super::games(&written, Position::START).into_iter().map(|game| legal(&game.unwrap()));
        assert_eq!(again.collect::<Vec<_>>(), [legal(&game)], "{:?}", text.as_bstr());
    }
}
