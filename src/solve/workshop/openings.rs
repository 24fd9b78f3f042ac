//! The first moves of the games that train and test the search.

use antitb_rules::Position;
use fastrand::Rng;

/// The first moves that are not known to lose, each with about its share of a hundred games between
/// players who know that. The other games open at random.
const FIRST_MOVES: [(&str, u32); 7] =
    [("e2e3", 30), ("g2g3", 14), ("b2b3", 10), ("c2c4", 10), ("g1h3", 8), ("g2g4", 7), ("a2a4", 6)];
/// The replies that hold out longest against 1.e3. They are the usual ones to the other moves too.
const REPLIES: [&str; 9] = ["b7b6", "c7c5", "b7b5", "e7e6", "g7g5", "g7g6", "g8h6", "b8c6", "c7c6"];
const USUAL_REPLY_SHARE: f32 = 0.7;

/// A first move and a reply, mostly such as people play, and then random moves up to so many plies.
pub(crate) fn opening(rng: &mut Rng, plies: u32) -> Position {
    let games = FIRST_MOVES.iter().flat_map(|&(uci, share)| (0..share).map(move |_| uci));
    let first = { games }.nth(rng.usize(..100));
    let reply = rng.choice(REPLIES).filter(|_| rng.f32() < USUAL_REPLY_SHARE);
    play(rng, [first, reply].into_iter().chain(std::iter::repeat(None)).take(plies as usize))
}

/// The position after 1.e3 and one of the replies that hold out longest.
pub(crate) fn hard_reply(rng: &mut Rng) -> Position {
    let reply = rng.choice(REPLIES);
    play(rng, [Some("e2e3"), reply].into_iter())
}

/// Plays from the start, at random where no move is given or a capture rules it out.
fn play<'a>(rng: &mut Rng, moves: impl Iterator<Item = Option<&'a str>>) -> Position {
    moves.fold(Position::START, |position, uci| {
        let usual = uci.and_then(|uci| position.parse_uci(uci));
        let mv = usual.or_else(|| rng.choice(position.moves()));
        position.after(mv.expect("no game ends so soon"))
    })
}
