"""Analysis and whole tables. ANTITB_TABLES holds the tables of up to four men."""

import os
import signal
from pathlib import Path

import pytest
from chess.variant import AntichessBoard

import antitb

KINGS = "8/8/8/8/8/3K4/8/4k3 w - - 0 1"


@pytest.fixture(scope="module")
def tables():
    with antitb.open_tablebase(os.environ["ANTITB_TABLES"]) as opened:
        yield opened


def after(moves):
    board = AntichessBoard()
    for move in moves.split():
        board.push_san(move)
    return board


@pytest.mark.parametrize(("proofs", "by"), [(None, "proof"), ([], "search")])
def test_the_line_of_a_win_ends_the_game(tables, proofs, by):
    board = after("e3 d5")
    # A search goes on until it knows the shortest win, which is soon only near the end.
    for move in tables.analyse(board).line[:-8]:
        board.push_uci(move)
    analysis = tables.analyse(board, time=60, proofs=proofs)
    assert (analysis.outcome, analysis.by, analysis.score) == ("white", by, 1.0)
    for move in analysis.line:
        board.push_uci(move)
    assert board.result() == "1-0"


def test_an_estimate_has_no_outcome_and_every_move(tables):
    board = after("g3 b6")
    analysis = tables.analyse(board, time=0)
    assert (analysis.outcome, analysis.by) == (None, None)
    assert 0 < analysis.score < 1
    assert {m.uci for m in analysis.moves} == {m.uci() for m in board.legal_moves}


def test_a_book_proves_only_its_proved_lines(tables):
    book = antitb.Book(Path(__file__).parents[3] / "tests/fixtures/g6-v1.book")
    assert (book.winner(after("e3")), book.winner(after("e3 g6"))) == (None, "white")
    analysis = tables.analyse(after("e3 g6"), time=0, proofs=[], books=[book])
    assert (analysis.outcome, analysis.by, analysis.line[0]) == ("white", "book", "d1h5")

    analysis = tables.analyse(after("e3 b6"), time=0)
    assert (analysis.outcome, analysis.moves[0].is_book_move) == (None, True)
    assert analysis.moves[0].uci == antitb.Book.repertoire().best_move(after("e3 b6")) == "a2a4"


def test_the_move_stack_counts_for_repetition(tables):
    board = AntichessBoard("7k/8/8/8/8/8/8/R7 w - - 0 1")
    for move in ["a1a2", "h8h7", "a2a1", "h7h8", "a1a2", "h8h7", "a2a1"]:
        board.push_uci(move)
    assert tables.analyse(board).outcome == "draw"
    assert tables.analyse(board.fen()).outcome == "white"


def test_a_signal_ends_a_search(tables):
    def interrupt(*_):
        raise KeyboardInterrupt

    earlier = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.2)
    with pytest.raises(KeyboardInterrupt):
        tables.analyse(after("g3 b6"), time=1e6)
    signal.signal(signal.SIGVTALRM, earlier)


def test_tables_are_built_counted_preloaded_and_played_out(tmp_path):
    antitb.generate(tmp_path, "RvK", "KvK", dtw=True, threads=1)
    with antitb.open_tablebase(tmp_path) as tables:
        assert tables.tables() == ["KvK", "KvR"]
        assert tables.best_line(KINGS) == ["d3d2", "e1d2"]
        assert tables.preload("KvR")
        stats = tables.stats("RvK")
        assert stats.white.win + stats.white.draw + stats.white.loss == 64 * 63
        assert stats.white.win == tables.stats("KvR").black.win
        assert tables.probe_wdl(stats.white.longest_win) == 2
        assert stats.dtw_bytes == (tmp_path / "KvR.dtw").stat().st_size


def test_bad_arguments_are_value_errors(tables, tmp_path):
    fics = antitb.open_tablebase(tmp_path, rules="fics")
    for call in [
        lambda: tables.analyse(KINGS, time=-1),
        lambda: tables.stats("KvX"),
        lambda: fics.analyse(KINGS, proofs=[antitb.Proof.repertoire()]),
        lambda: antitb.generate(tmp_path),
        lambda: antitb.generate(tmp_path, men=32),
        lambda: antitb.generate(tmp_path, "KKKvKKK", dtw=True),
    ]:
        with pytest.raises(ValueError):
            call()
