//! Reads what the user pastes, and the moves in the page's address, as a tree.

use std::io::Cursor;

use antitb_lines::pgn::{self, Comment, Game, Step, Unreadable};
use antitb_lines::review::puzzle::solution_in;
use antitb_lines::san;
use antitb_lines::text::Rows;
use antitb_rules::{Position, Rules};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::reply::{self, Refusal, Text};
use super::request::Request;
use super::work::Work;

/// The page keeps as many puzzles.
const MAX_GAMES: usize = 2000;
/// The page draws the whole tree at every move, and keeps it in its address.
const MAX_MOVES: usize = 10_000;
const MAX_TAGS: usize = 100;
const WRITTEN_TAGS: [&str; 5] = ["Result", "Variant", "SourceVariant", "SetUp", "FEN"];
/// After this, lichess's analysis board has moves in its address.
const LICHESS_MOVES: &str = "lichess.org/analysis/pgn/";

pub(super) fn game(Request { query, body, .. }: Request) -> Result<Work, Refusal> {
    let start = query.optional("fen")?.unwrap_or(Position::START);
    let number = query.optional("game")?.unwrap_or(1);
    if body.len() > Request::MAX_BODY_BYTES {
        return Err(Request::too_long());
    }
    Ok(Work::LookUp(Box::new(move |app| {
        let tree = text(body).and_then(|text| read(text.trim(), start, number, app.tables.rules()));
        reply::json(&tree.map_err(Refusal::bad_request)?)
    })))
}

/// Reads a body as the commands read a file, whatever its BOM and line ends.
fn text(body: Vec<u8>) -> Result<String, String> {
    let mut text = String::new();
    for row in Rows::new("the text".into(), Cursor::new(body), usize::MAX) {
        let row = row.map_err(|error| error.to_string())?;
        if row.flaw.is_some() {
            return Err("it is not text; unpack a compressed file first".into());
        }
        text.extend([&*String::from_utf8_lossy(&row.bytes), "\n"]);
    }
    Ok(text)
}

fn read(text: &str, start: Position, number: usize, rules: Rules) -> Result<Value, String> {
    let mut games = games(text, start)?;
    let excess = games.drain(games.len().min(MAX_GAMES)..).next();
    let excess = excess.map(|_| format!("only the first {MAX_GAMES} games are read"));
    let titles = Vec::from_iter(games.iter().map(|game| game.as_ref().ok().and_then(title)));
    let chosen =
        games.get(number.wrapping_sub(1)).ok_or(format!("the text has no game {number}"))?;
    match playable(chosen) {
        Ok(game) => Ok(json!({
            "nodes": nodes(game, rules), "tags": tags(game), "puzzles": puzzles(&games),
            "titles": titles, "problem": problem(game, rules).or(excess),
        })),
        Err(reason) if games.len() == 1 => Err(reason),
        Err(reason) => Ok(
            json!({"nodes": [], "tags": [], "puzzles": puzzles(&games), "titles": titles, "problem": format!("game {number}: {reason}")}),
        ),
    }
}

/// There is at least one.
fn games(text: &str, start: Position) -> Result<Vec<Result<Game, Unreadable>>, String> {
    if let Some(id) = lichess_game(text) {
        return Err(format!(
            "this is a link to a lichess game, and the page loads nothing from other sites; \
             download the PGN from https://lichess.org/game/export/{id}, and paste its text"
        ));
    }
    let moves = moves_in_address(text);
    let as_fen = match text.parse() {
        Ok(position) => return Ok(vec![Ok(Game::new(position))]),
        Err(fault) => fault,
    };
    let games = pgn::first_games(moves.as_deref().unwrap_or(text).as_bytes(), start, MAX_GAMES + 1);
    // A mistyped FEN would pass for a mistyped move.
    let is_fen = moves.is_none()
        && !text.starts_with(['[', '{'])
        && text.split_whitespace().take(1).any(|word| word.contains('/'));
    match games.first() {
        None => Ok(vec![Ok(Game::new(start))]),
        Some(first) if is_fen && games.len() == 1 && playable(first).is_err() => {
            Err(format!("{as_fen}"))
        }
        Some(_) => Ok(games),
    }
}

fn playable(game: &Result<Game, Unreadable>) -> Result<&Game, String> {
    let game = game.as_ref().map_err(|fault| format!("it cannot be read: {}", fault.reason))?;
    let has_move = game.nodes.iter().any(|node| node.mv().is_some());
    if game.nodes.len() > MAX_MOVES + 1 {
        Err(format!("it has more than {MAX_MOVES} moves; split it into chapters"))
    } else if game.nodes[0].castling.any() {
        Err(format!("{}; remove its Variant tag to read it as antichess", pgn::CASTLING_REMAINS))
    } else {
        complaint(game).filter(|_| !has_move).map_or(Ok(game), Err)
    }
}

fn complaint(game: &Game) -> Option<String> {
    game.nodes.iter().find_map(|node| node.step.complaint())
}

fn moves_in_address(text: &str) -> Option<String> {
    let (_, page) =
        text.split_once(LICHESS_MOVES).filter(|_| !text.contains(char::is_whitespace))?;
    let path = page.split(['?', '#']).next()?.replace(['_', '+'], " ");
    Some(percent_decode_str(&path).decode_utf8_lossy().into())
}

/// A game's address has its id of eight letters, and a player's own has four more.
fn lichess_game(text: &str) -> Option<&str> {
    let (site, path) = text.split_once("lichess.org/")?;
    let id = path.trim_start_matches("game/export/").split(['/', '?', '#']).next()?;
    let is_id = matches!(id.len(), 8 | 12)
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !["analysis", "practice", "streamer", "training"].contains(&id);
    let is_address = !text.contains(char::is_whitespace) && !site.contains('"');
    (is_id && is_address).then(|| &id[..8])
}

/// Those that the page has to keep. It writes the rest itself.
fn tags(game: &Game) -> Vec<(&str, String)> {
    let is_written = |name: &str| WRITTEN_TAGS.iter().any(|own| own.eq_ignore_ascii_case(name));
    let names = game.tags.iter().take(MAX_TAGS).map(|tag| &*tag.0).filter(|name| !is_written(name));
    let result =
        [game.result.into()].into_iter().chain(game.tag("Result")).find(|text| text != "*");
    let tags = names.filter_map(|name| Some((name, game.tag(name)?)));
    tags.chain(result.map(|result| ("Result", result))).collect()
}

fn puzzles(games: &[Result<Game, Unreadable>]) -> Vec<Value> {
    let puzzle = |game: &Game| {
        let line = solution_in(game)?;
        Some(json!({"fen": Text(line.start), "moves": reply::in_uci(&line), "link": game.link()}))
    };
    games.iter().filter_map(|game| puzzle(playable(game).ok()?)).collect()
}

fn tag(game: &Game, name: &str) -> Option<String> {
    game.tag(name).filter(|value| value != "?")
}

fn title(game: &Game) -> Option<String> {
    let players = tag(game, "White").zip(tag(game, "Black"));
    players.map(|(white, black)| format!("{white} – {black}")).or_else(|| tag(game, "Event"))
}

/// Each comes after its parent. What cannot be played is null.
fn nodes(game: &Game, rules: Rules) -> Vec<Value> {
    let node = |node: &pgn::Node| {
        let name = |mv| san::write(&game.nodes[node.parent].position, mv);
        let san = node.mv().map(|mv| reply::mark_ending(name(mv), node.position.outcome(rules)));
        let text = |comments: &[Comment]| {
            Vec::from_iter(comments.iter().map(|comment| String::from_utf8_lossy(comment)))
                .join(" ")
        };
        let is_played = matches!(node.step, Step::Start | Step::Legal(_));
        json!(is_played.then(|| json!({
            "parent": node.parent, "fen": node.position.to_string(),
            "uci": node.mv().map(|mv| mv.to_string()).unwrap_or_default(),
            "san": san.unwrap_or_default(), "nags": node.nags,
            "preface": text(&node.preface), "comment": text(&node.comments),
        })))
    };
    game.nodes.iter().map(node).collect()
}

fn problem(game: &Game, rules: Rules) -> Option<String> {
    let other_rules = game.rules.filter(|&named| named != rules);
    complaint(game).map(|complaint| format!("{complaint}, so its line stops there")).or_else(|| {
        Some(format!("its Variant means {} rules, and this server has {rules} rules", other_rules?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paste(body: Vec<u8>) -> Value {
        read(text(body).unwrap().trim(), Position::START, 1, Rules::Lichess).unwrap()
    }

    #[test]
    fn json_and_any_line_end_give_the_tree_of_plain_pgn() {
        let pgn = "[White \"ann\"]\n% a note\n1. e3 d5";
        let json = r#"{"players":{"white":{"user":{"name":"ann"}}},"moves":"e3 d5"}"#;
        let wide = format!("\u{feff}{pgn}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let expected = paste(pgn.into());
        assert_eq!(expected["nodes"][2]["san"], "d5");
        for body in [json.into(), pgn.replace('\n', "\r").into(), wide] {
            assert_eq!(paste(body), expected);
        }
    }
}
