//! The explorer's files, embedded in the binary.

use axum::Router;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS,
};
use axum::routing::{MethodRouter, get};

/// The page runs only its own scripts, and loads nothing from elsewhere.
const POLICY: &str = "default-src 'self'; base-uri 'none'; frame-ancestors 'none'";

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        [$((concat!("/explorer/", $name), include_str!(concat!("explorer/", $name)))),*]
    };
}

pub(super) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let files = embed![
        "address.js",
        "analysis.js",
        "api.js",
        "board.css",
        "board.js",
        "build.js",
        "connection.js",
        "dom.js",
        "drill.js",
        "exercise.js",
        "explore.js",
        "fen.js",
        "hint.js",
        "icon.svg",
        "judgement.js",
        "lobby.js",
        "main.js",
        "map.js",
        "material.js",
        "missed.js",
        "missing.js",
        "moves.js",
        "notation.js",
        "page.css",
        "paste.js",
        "pgn.js",
        "play.js",
        "practice.js",
        "progress.js",
        "puzzle.js",
        "puzzles.js",
        "review.js",
        "setup.js",
        "store.js",
        "study.css",
        "tables.js",
        "tree.js",
        "words.js",
        "zugzwangs.js",
    ];
    let page = Router::new().route("/", file("/", include_str!("explorer/index.html")));
    files.into_iter().fold(page, |routes, (path, text)| routes.route(path, file(path, text)))
}

fn file<S: Clone + Send + Sync + 'static>(path: &str, text: &'static str) -> MethodRouter<S> {
    let kind = match path.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    let headers = [
        (CONTENT_TYPE, kind),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // After an upgrade, old scripts would not match the server's answers.
        (CACHE_CONTROL, "no-cache"),
    ];
    get(async move || (headers, text))
}
