"""Tests of the installed wheel. ANTITB_TABLES holds the tables of at least three men."""

import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chess
import pytest
from chess.variant import AntichessBoard, GiveawayBoard, SuicideBoard

import antitb

TABLES = Path(os.environ["ANTITB_TABLES"])
KINGS = "8/8/8/8/8/3K4/8/4k3 w - - 0 1"
FAR_KINGS = "K7/8/8/8/8/8/8/7k w"


@pytest.fixture(scope="module")
def tables():
    with antitb.open_tablebase(TABLES) as opened:
        yield opened


def random_boards(count):
    rng = random.Random(1)
    for _ in range(count):
        board = AntichessBoard(None)
        men = [rng.choice(side) for side in ("KQRBNP", "kqrbnp", "KQRBNPkqrbnp")]
        for man, square in zip(men, rng.sample(range(8, 56), 3), strict=True):
            board.set_piece_at(square, chess.Piece.from_symbol(man))
        board.turn = rng.random() < 0.5
        board.halfmove_clock = rng.randrange(100)
        yield board


def test_a_board_and_its_fen_agree_with_the_best_of_python_chess_moves(tables):
    for board in random_boards(500):
        moves = tables.root_moves(board)
        assert moves == tables.root_moves(board.fen())
        assert sorted(m.uci for m in moves) == sorted(m.uci() for m in board.legal_moves)
        assert tables.probe_wdl(board) == tables.probe_wdl(board.fen())
        if moves:
            assert tables.probe_dtz(board) == moves[0].dtz
            assert tables.probe_category(board) == moves[0].category


def test_only_the_category_depends_on_the_clock(tables):
    board = AntichessBoard(KINGS)
    for board.halfmove_clock, category in [(0, 2), (98, 2), (99, 1), (150, 1)]:
        assert (tables.probe_wdl(board), tables.probe_dtz(board)) == (2, 2)
        assert tables.probe_category(board) == category


def test_depths_come_from_their_optional_files(tables):
    fen = "8/8/8/8/8/P7/8/7k b - - 0 1"
    with antitb.open_tablebase(Path(__file__).parents[3] / "tests/fixtures/dtw-v1") as deep:
        assert deep.probe_dtw(fen) == deep.root_moves(fen)[0].dtw == -45
    with pytest.raises(antitb.MissingTableError, match="--dtw"):
        tables.probe_dtw(fen)
    assert tables.get_dtw(fen) is tables.root_moves(fen)[0].dtw is None
    assert tables.get_dtw(AntichessBoard(), "?") == "?"


def test_a_double_step_gives_the_en_passant_right(tables):
    board = AntichessBoard("8/8/8/8/1p6/8/P7/8 w - - 0 1")
    board.push_uci("a2a4")
    assert [(m.uci, m.category) for m in tables.root_moves(board)] == [("b4a3", -2)]


def test_the_move_stack_is_the_history(tables):
    board = AntichessBoard("7k/8/8/8/8/8/8/R7 w - - 0 1")
    fens = []
    for uci in ["a1a2", "h8h7", "a2a1", "h7h8", "a1a2", "h8h7", "a2a1"]:
        fens.append(board.fen())
        board.push_uci(uci)
    best = tables.root_moves(board)[0]
    assert (best.uci, best.category, best.certain) == ("h7h8", 0, True)
    assert tables.root_moves(board.fen(), fens) == tables.root_moves(board)
    assert tables.root_moves(board, history=[])[0].category == -2
    assert len(board.move_stack) == 7


def test_a_position_outside_the_tables_is_a_key_error(tables, tmp_path):
    with pytest.raises(KeyError, match="32 men"):
        tables.probe_wdl(AntichessBoard())
    with pytest.raises(KeyError, match="castling"):
        tables.probe_wdl(GiveawayBoard("7k/8/8/8/8/8/8/R3K3 w Q - 0 1"))
    empty = antitb.open_tablebase(tmp_path)
    with pytest.raises(antitb.MissingTableError, match="antitb generate KvK"):
        empty.probe_dtz(FAR_KINGS)
    assert (empty.get_wdl(FAR_KINGS), empty.get_dtz(FAR_KINGS, "?")) == (None, "?")
    shutil.copy(TABLES / "KvK.wdl", tmp_path)
    assert empty.tables() == ["KvK"]
    assert empty.get_wdl(FAR_KINGS, "?") == 0


def test_a_set_is_complete_only_with_every_table(tables, tmp_path):
    assert tables.complete_men() == 4
    partial = antitb.open_tablebase(tmp_path)
    assert partial.complete_men() == 0
    for path in [*TABLES.glob("?v?.wdl"), TABLES / "KRvN.wdl"]:
        shutil.copy(path, tmp_path)
    assert partial.complete_men() == 2


def test_a_damaged_file_is_an_error_even_with_a_default(tmp_path):
    (tmp_path / "KvK.wdl").write_bytes((TABLES / "KvK.wdl").read_bytes()[:-1])
    with pytest.raises(antitb.TableError, match="KvK.wdl is damaged"):
        antitb.open_tablebase(tmp_path).get_wdl(FAR_KINGS)
    with pytest.raises(antitb.TableError, match="KvK.wdl"):
        antitb.Proof(tmp_path / "KvK.wdl")


@pytest.mark.parametrize(
    ("board", "error", "words"),
    [
        ("8/8 w", ValueError, "8 ranks"),
        (AntichessBoard("P7/8/8/8/8/8/8/7k w - - 0 1"), ValueError, "back rank"),
        (chess.Board(KINGS), ValueError, "AntichessBoard"),
        (SuicideBoard(KINGS), ValueError, "fics"),
        (None, TypeError, "NoneType"),
    ],
)
def test_a_bad_position_names_its_fault(tables, board, error, words):
    with pytest.raises(error, match=words):
        tables.get_wdl(board)


def test_opening_checks_its_arguments(tmp_path):
    with pytest.raises(FileNotFoundError):
        antitb.open_tablebase(tmp_path / "absent")
    with pytest.raises(ValueError, match="lichess or fics"):
        antitb.open_tablebase(TABLES, rules="fide")
    with pytest.raises(ValueError, match="different"):
        antitb.open_tablebase(TABLES, rules="fics", VariantBoard=AntichessBoard)
    with antitb.open_tablebase(str(TABLES), VariantBoard=SuicideBoard, memory=0) as fics:
        assert fics.rules == "fics"
        with pytest.raises(antitb.TableError, match="lichess rules"):
            fics.probe_wdl(FAR_KINGS)
    with pytest.raises(ValueError, match="closed"):
        fics.probe_wdl(FAR_KINGS)


def test_threads_share_a_tablebase(tables):
    boards = list(random_boards(1000))
    with antitb.open_tablebase(TABLES) as shared, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(shared.probe_dtz, boards)) == [tables.probe_dtz(b) for b in boards]


def test_the_repertoire_answers_1_e3_d5_and_not_1_e3_b6():
    proof, board = antitb.Proof.repertoire(), AntichessBoard()
    for uci in ["e2e3", "b7b6"]:
        board.push_uci(uci)
    assert proof.winning_move(board) is None
    board.pop()
    board.push_uci("d7d5")
    assert chess.Move.from_uci(proof.winning_move(board)) in board.legal_moves


def test_a_fen_needs_no_python_chess():
    script = (
        "import sys; sys.modules['chess'] = None; import antitb;"
        "print(antitb.open_tablebase(sys.argv[1]).probe_dtz(sys.argv[2]))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, TABLES, KINGS]).strip() == b"2"
