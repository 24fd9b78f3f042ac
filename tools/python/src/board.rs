//! Reading FENs and python-chess boards. python-chess is never imported.

use antitb::{Bitboards, Color, Position, PositionError, Rules, Square};
use pyo3::exceptions::{PyKeyError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyString};

/// The position of a FEN, or of a board that is played under `rules`.
pub fn position(board: &Bound<PyAny>, rules: Rules) -> PyResult<Position> {
    let invalid = |error: PositionError| PyValueError::new_err(error.to_string());
    if let Ok(fen) = board.cast::<PyString>() {
        return fen.to_str()?.parse().map_err(invalid);
    }
    let py = board.py();
    let (board_rules, castles) = variant(board)?;
    if board_rules != rules {
        let reason = format!("the board follows {board_rules} rules, not {rules}");
        return Err(PyValueError::new_err(reason));
    }
    if castles && board.call_method0(intern!(py, "clean_castling_rights"))?.is_truthy()? {
        return Err(PyKeyError::new_err("positions with castling rights are not covered"));
    }
    let men = |name| board.getattr(name)?.extract::<u64>();
    let sides = board.getattr(intern!(py, "occupied_co"))?;
    let bitboards = Bitboards {
        white: sides.get_item(1)?.extract()?,
        black: sides.get_item(0)?.extract()?,
        kings: men(intern!(py, "kings"))?,
        queens: men(intern!(py, "queens"))?,
        rooks: men(intern!(py, "rooks"))?,
        bishops: men(intern!(py, "bishops"))?,
        knights: men(intern!(py, "knights"))?,
        pawns: men(intern!(py, "pawns"))?,
    };
    let white_moves = board.getattr(intern!(py, "turn"))?.is_truthy()?;
    let turn = if white_moves { Color::White } else { Color::Black };
    let en_passant: Option<u8> = board.getattr(intern!(py, "ep_square"))?.extract()?;
    let clock = board.getattr(intern!(py, "halfmove_clock"))?.extract()?;
    Position::new(bitboards, turn, en_passant.and_then(Square::new), clock).map_err(invalid)
}

/// The rules of a board or of its class, and whether python-chess means it to castle.
pub fn variant(board: &Bound<PyAny>) -> PyResult<(Rules, bool)> {
    let name = board.getattr(intern!(board.py(), "uci_variant")).map_err(|_| {
        PyTypeError::new_err(format!(
            "expected a python-chess board or a FEN, not {}",
            board.get_type()
        ))
    })?;
    match name.cast::<PyString>()?.to_str()? {
        "antichess" => Ok((Rules::Lichess, false)),
        "giveaway" => Ok((Rules::Lichess, true)),
        "suicide" => Ok((Rules::Fics, true)),
        other => Err(PyValueError::new_err(format!(
            "the board plays {other}: use chess.variant.AntichessBoard"
        ))),
    }
}

/// The positions on a board's move stack since the last capture or pawn move, oldest first.
pub fn history(board: &Bound<PyAny>, clock: u32, rules: Rules) -> PyResult<Vec<Position>> {
    if board.is_instance_of::<PyString>() {
        return Ok(Vec::new());
    }
    let plies = board.getattr("move_stack")?.len()?.min(clock as usize);
    let copy =
        board.call_method("copy", (), Some(&[("stack", plies)].into_py_dict(board.py())?))?;
    let mut earlier = Vec::new();
    for _ in 0..plies {
        copy.call_method0("pop")?;
        match position(&copy, rules) {
            // A position with castling rights cannot recur.
            Err(error) if error.is_instance_of::<PyKeyError>(board.py()) => break,
            found => earlier.push(found?),
        }
    }
    earlier.reverse();
    Ok(earlier)
}
