"""A program written against the Python module of release 0.1.0. Never change it."""

import shutil
from pathlib import Path

import antitb
import chess
import pytest
from chess.variant import AntichessBoard, GiveawayBoard, SuicideBoard

FIXTURES = Path(__file__).parent.parent / "fixtures"
TABLES = FIXTURES / "tables-v1"
KINGS = "8/8/8/8/8/3K4/8/4k3 w - - 0 1"
ROOK = "8/8/8/3K4/8/8/8/5r2 b - - 0 1"


@pytest.fixture
def tables():
    with antitb.open_tablebase(TABLES) as opened:
        yield opened


def after(*moves):
    board = AntichessBoard()
    for uci in moves:
        board.push_uci(uci)
    return board


def test_the_module_exports_the_released_names():
    names = {"MissingTableError", "Proof", "RootMove", "TableError", "Tablebase", "open_tablebase"}
    assert names <= set(antitb.__all__)
    assert issubclass(antitb.MissingTableError, KeyError)
    assert issubclass(antitb.TableError, OSError)


@pytest.mark.parametrize(
    ("keywords", "rules"),
    [
        ({}, "lichess"),
        ({"rules": None, "memory": None, "max_fds": None, "VariantBoard": None}, "lichess"),
        ({"rules": "lichess", "memory": 1 << 20, "max_fds": 128}, "lichess"),
        ({"rules": "fics"}, "fics"),
        ({"VariantBoard": AntichessBoard}, "lichess"),
        ({"VariantBoard": GiveawayBoard}, "lichess"),
        ({"VariantBoard": SuicideBoard}, "fics"),
    ],
)
def test_keywords_choose_the_rules(keywords, rules):
    opened = antitb.open_tablebase(directory=str(TABLES), **keywords)
    assert isinstance(opened, antitb.Tablebase)
    assert opened.rules == rules


@pytest.mark.parametrize("kind", [str, AntichessBoard, GiveawayBoard])
@pytest.mark.parametrize(
    ("fen", "wdl", "dtz", "category"),
    [
        (ROOK, 2, 32, 2),
        ("8/8/8/3K4/8/8/8/5r2 b - - 69 90", 2, 32, 1),
        ("K7/8/8/8/8/8/8/7k w - - 0 1", 0, 0, 0),
        ("R7/8/8/8/8/8/8/7k b - - 82 90", -2, -19, -1),
        ("8/8/8/8/Pp6/8/8/8 b - a3 0 1", -2, -1, -2),
        ("8/8/8/8/8/p7/P7/8 w - - 0 1", 2, 0, 2),
    ],
)
def test_fens_and_boards_have_exact_values(tables, kind, fen, wdl, dtz, category):
    for probe, expected in [
        (tables.probe_wdl, wdl),
        (tables.get_wdl, wdl),
        (tables.probe_dtz, dtz),
        (tables.get_dtz, dtz),
        (tables.probe_category, category),
    ]:
        value = probe(kind(fen))
        assert isinstance(value, int)
        assert value == probe(board=kind(fen)) == expected


def test_root_moves_come_best_first_and_compare_by_value(tables):
    fen = "8/P7/8/8/8/8/8/7k w - - 0 1"
    moves = tables.root_moves(fen)
    assert isinstance(moves, list) and isinstance(moves[0], antitb.RootMove)
    assert [(m.uci, m.category, m.dtz) for m in moves[:2]] == [("a7a8r", 2, 1), ("a7a8k", 0, 0)]
    assert moves[0].certain is True
    again = tables.root_moves(board=AntichessBoard(fen), history=None)
    assert moves == again and len({*moves, *again}) == 5


def test_a_third_occurrence_is_a_draw(tables):
    board, fens = AntichessBoard("7k/8/8/8/8/8/8/R7 w - - 0 1"), []
    for uci in ["a1a2", "h8h7", "a2a1", "h7h8", "a1a2", "h8h7", "a2a1"]:
        fens.append(board.fen())
        board.push_uci(uci)
    for moves in [
        tables.root_moves(board),
        tables.root_moves(board.fen(), fens),
        tables.root_moves(board.fen(), history=map(AntichessBoard, fens)),
    ]:
        assert (moves[0].uci, moves[0].category) == ("h7h8", 0)
    assert tables.root_moves(board, history=[])[0].category == -2


def test_a_missing_table_gives_the_default_until_it_is_listed(tmp_path):
    tables = antitb.open_tablebase(tmp_path)
    for probe in [tables.probe_wdl, tables.probe_dtz, tables.probe_category, tables.root_moves]:
        with pytest.raises(antitb.MissingTableError):
            probe(ROOK)
    for get in [tables.get_wdl, tables.get_dtz]:
        assert (get(ROOK), get(ROOK, "?"), get(ROOK, default="?")) == (None, "?", "?")
        assert get(AntichessBoard(), "?") == "?"
    shutil.copy(TABLES / "KvR.wdl", tmp_path)
    assert tables.tables() == ["KvR"]
    assert tables.get_wdl(ROOK) == 2


@pytest.mark.parametrize(
    ("board", "error"),
    [
        (AntichessBoard(), KeyError),
        (GiveawayBoard("7k/8/8/8/8/8/8/R3K3 w Q - 0 1"), KeyError),
        ("?", ValueError),
        (AntichessBoard("P7/8/8/8/8/8/8/7k w - - 0 1"), ValueError),
        (chess.Board(KINGS), ValueError),
        (SuicideBoard(KINGS), ValueError),
        (None, TypeError),
    ],
)
def test_each_kind_of_bad_position_has_its_error(tables, board, error):
    with pytest.raises(error):
        tables.probe_wdl(board)


def test_each_kind_of_bad_file_has_its_error(tmp_path):
    damaged = tmp_path / "KvR.wdl"
    damaged.write_text("damaged")
    for error, call in [
        (antitb.TableError, lambda: antitb.open_tablebase(tmp_path).get_wdl(ROOK)),
        (antitb.TableError, lambda: antitb.open_tablebase(TABLES, rules="fics").get_dtz(ROOK)),
        (antitb.TableError, lambda: antitb.Proof(damaged)),
        (FileNotFoundError, lambda: antitb.Proof(tmp_path / "absent")),
        (FileNotFoundError, lambda: antitb.open_tablebase(tmp_path / "absent")),
        (ValueError, lambda: antitb.open_tablebase(TABLES, rules="?")),
    ]:
        with pytest.raises(error):
            call()


def test_close_and_with_both_close_a_tablebase():
    closed, left = antitb.open_tablebase(TABLES), antitb.open_tablebase(TABLES)
    closed.close()
    with left as entered:
        assert entered is left
    for tables in [closed, left]:
        with pytest.raises(ValueError):
            tables.probe_wdl(ROOK)


def test_a_released_proof_gives_moves_to_the_winner_alone():
    for proof in [antitb.Proof(FIXTURES / "e4.proof"), antitb.Proof(path=f"{FIXTURES}/e4.proof")]:
        assert proof.rules == "lichess"
        assert proof.winning_move(after("e2e4")) == "b7b5"
        assert proof.winning_move(board=after("e2e4", "b7b5").fen()) is None


def test_the_repertoire_answers_1_e3_d5():
    proof, board = antitb.Proof.repertoire(), after("e2e3", "d7d5")
    assert isinstance(proof, antitb.Proof) and proof.rules == "lichess"
    assert chess.Move.from_uci(proof.winning_move(board)) in board.legal_moves
