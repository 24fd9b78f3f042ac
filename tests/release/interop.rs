//! The feature `shakmaty`.

use antitb::{Position, PositionError};
use shakmaty::Position as _;
use shakmaty::uci::UciMove;
use shakmaty::variant::Antichess;

use crate::{PROMOTION, fen};

#[test]
fn positions_come_from_shakmaty_and_moves_go_to_it() {
    let mut theirs = Antichess::default();
    let mut ours = Position::START;
    for uci in ["e2e3", "b7b5", "f1b5"] {
        let mv = ours.parse_uci(uci).unwrap();
        let converted: UciMove = mv.into();
        theirs.play_unchecked(converted.to_move(&theirs).unwrap());
        ours = ours.play(mv).unwrap();
        assert_eq!(Position::try_from(&theirs), Ok::<_, PositionError>(ours));
    }
    let crowning = fen(PROMOTION).parse_uci("a7a8k").unwrap();
    assert_eq!(<UciMove as From<_>>::from(crowning).to_string(), "a7a8k");
}
