//! Writes a game as PGN.

use antitb_rules::{Color, Position, Rules};

use super::{Game, Step, numbered};
use crate::san;

const ROW_CHARS: usize = 79;

/// An illegal move becomes a comment, so that every program can read the result.
pub fn to_pgn(game: &Game, rules: Rules) -> String {
    let mut tags = game.tags.clone();
    let mut add = |name: &str, value: String| {
        if !tags.iter().any(|tag| tag.0.eq_ignore_ascii_case(name)) {
            tags.push((name.into(), value));
        }
    };
    add("Result", game.result.into());
    add("Variant", if rules == Rules::Fics { "Suicide" } else { "Antichess" }.into());
    if game.nodes[0].position != Position::START {
        add("SetUp", "1".into());
        add("FEN", game.nodes[0].position.to_string());
    }
    let mut text = String::new();
    for (name, value) in tags {
        text += &format!("[{name} \"{}\"]\n", value.replace('\\', r"\\").replace('"', "\\\""));
    }
    let mut words = Vec::new();
    write_notes(game, 0, &mut words);
    write_continuation(game, 0, true, &mut words);
    words.push(game.result.into());
    let mut width = ROW_CHARS;
    for word in words {
        let fits = width + 1 + word.len() <= ROW_CHARS;
        text.push(if fits { ' ' } else { '\n' });
        width = word.len() + if fits { width + 1 } else { 0 };
        text += &word;
    }
    text + "\n\n"
}

fn write_continuation(game: &Game, mut node: usize, mut is_broken: bool, words: &mut Vec<String>) {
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
fn write_move(game: &Game, node: usize, is_broken: bool, words: &mut Vec<String>) -> bool {
    let before = &game.nodes[game.nodes[node].parent].position;
    let name = game.nodes[node].mv().map(|m| san::write(before, m)).unwrap_or_default();
    let needs_number = is_broken || before.turn() == Color::White;
    words.push(if needs_number { numbered(before, &name) } else { name });
    words.extend(game.nodes[node].nags.iter().map(|nag| format!("${nag}")));
    write_notes(game, node, words)
}

fn write_notes(game: &Game, node: usize, words: &mut Vec<String>) -> bool {
    let node = &game.nodes[node];
    let complaints = node.children.iter().filter_map(|&child| match &game.nodes[child].step {
        Step::Illegal(complaint) => Some(complaint),
        _ => None,
    });
    let before = words.len();
    for comment in node.comments.iter().chain(complaints) {
        words.push(format!("{{ {} }}", comment.replace('}', ")").replace('\n', " ")));
    }
    words.len() > before
}

/// Panics unless each readable game of a text keeps its legal moves when written and read again.
/// The property test and the fuzzer share this.
pub fn assert_round_trip(text: &str) {
    let legal = |game: &Game| game.nodes.iter().filter_map(super::Node::mv).count();
    for game in super::games(text, Position::START).flatten() {
        let written = to_pgn(&game, Rules::Lichess);
        let again = super::games(&written, Position::START).map(|game| legal(&game.unwrap()));
        assert_eq!(again.collect::<Vec<_>>(), [legal(&game)], "{text:?}");
    }
}
