//! A game as lichess's API exports it in JSON, written out as PGN for the one reader.

use std::fmt::Write;
use std::time::{Duration, UNIX_EPOCH};

use bstr::ByteSlice;
use serde_json::Value;

/// A game with one of these statuses has no result. With any other and no winner, it is drawn.
const UNDECIDED: [&str; 5] = ["created", "started", "aborted", "noStart", "unknownFinish"];

/// The error says why the object is no game.
pub(super) fn as_pgn(json: &[u8]) -> Result<String, String> {
    let game: Value = serde_json::from_str(&json.to_str_lossy())
        .map_err(|error| format!("its JSON is faulty: {error}"))?;
    // The PGN is there with `pgnInJson`. It has more, such as clocks, but may lack any tag.
    let Some(text) = game["pgn"].as_str().or(game["moves"].as_str()) else {
        return Err(match game["error"].as_str() {
            Some(error) => format!("it is no game, but the error {error:?}"),
            None => "its JSON has no text in \"moves\" or \"pgn\", as lichess's games do".into(),
        });
    };
    let (white, black) = (&game["players"]["white"], &game["players"]["black"]);
    let result = result(&game);
    let tags = [
        ("Site", plain(&game["id"]).map(|id| format!("https://lichess.org/{id}"))),
        ("Date", date(&game["createdAt"])),
        ("White", name(white)),
        ("Black", name(black)),
        ("Result", Some(result.into())),
        ("WhiteElo", plain(&white["rating"])),
        ("BlackElo", plain(&black["rating"])),
        ("FEN", plain(&game["initialFen"])),
    ];
    let tags = tags.into_iter().filter(|(name, _)| !text.contains(&format!("[{name} \"")));
    // A game of antichess has that variant from any position, so `fromPosition` is chess.
    let variant = plain(&game["variant"]).unwrap_or_default().replace("fromPosition", "standard");
    let rows = tags.chain([("Variant", Some(variant))]).filter_map(|(name, value)| {
        let value = value?.replace('\\', "\\\\").replace('"', "\\\"");
        Some(format!("[{name} \"{}\"]\n", value.replace(char::is_control, " ")))
    });
    Ok(format!("{}{text} {result}", String::from_iter(rows)))
}

fn plain(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

/// From the milliseconds since 1970.
fn date(time: &Value) -> Option<String> {
    let time = UNIX_EPOCH.checked_add(Duration::from_millis(time.as_u64()?))?;
    let mut text = String::new();
    write!(text, "{}", humantime::format_rfc3339(time)).ok()?;
    Some(text.split_once('T')?.0.replace('-', "."))
}

/// As lichess names the player in PGN. An imported game has names without users.
fn name(player: &Value) -> Option<String> {
    let engine = plain(&player["aiLevel"]).map(|level| format!("lichess AI level {level}"));
    let named =
        engine.or_else(|| plain(&player["user"]["name"])).or_else(|| plain(&player["name"]));
    named.or_else(|| player.is_object().then(|| "Anonymous".into()))
}

fn result(game: &Value) -> &'static str {
    match (game["winner"].as_str(), game["status"].as_str()) {
        (Some("white"), _) => "1-0",
        (Some("black"), _) => "0-1",
        (_, Some(status)) if !UNDECIDED.contains(&status) => "1/2-1/2",
        _ => "*",
    }
}
