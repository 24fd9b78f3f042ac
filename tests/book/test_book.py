"""Reads the repertoire's book and studies with python-chess, and plays from the book."""

import os
import random
import subprocess

import chess.pgn
import chess.polyglot
import chess.variant
import pytest

REPLIES = ["d5", "d6", "Na6", "g6", "Nf6"]


def antitb(*args):
    subprocess.run([os.environ.get("ANTITB", "target/release/antitb"), *args], check=True)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    path = tmp_path_factory.mktemp("book") / "e3.bin"
    antitb("book", "repertoire", "--lead-in", "--polyglot", path)
    with chess.polyglot.open_reader(path) as reader:
        yield reader


@pytest.mark.parametrize("reply", REPLIES)
def test_the_book_has_a_move_until_white_has_won_or_the_tables_begin(book, reply):
    rng = random.Random(reply)
    for _ in range(20):
        board = chess.variant.AntichessBoard()
        board.push(book.find(board).move)
        board.push_san(reply)
        while not board.is_game_over() and len(board.piece_map()) > 4:
            if board.turn == chess.WHITE:
                board.push(book.find(board).move)
            else:
                board.push(rng.choice(list(board.legal_moves)))
        assert board.result() in ("1-0", "*")


def test_a_position_with_an_en_passant_right_is_found(tmp_path):
    fen = "8/8/8/Pp6/8/8/8/1r6 w - b6 0 1"
    proof, path = tmp_path / "x.proof", tmp_path / "x.bin"
    antitb("solve", "--fen", fen, "--tables", tmp_path, "--out", proof)
    antitb("book", proof, "--polyglot", path)
    with chess.polyglot.open_reader(path) as reader:
        assert reader.find(chess.variant.AntichessBoard(fen)).move.uci() == "a5b6"


def test_a_book_under_fics_rules_answers_with_or_without_castling_letters(tmp_path):
    proof, path = tmp_path / "x.proof", tmp_path / "x.bin"
    rules = "--rules", "fics", "--tables", tmp_path
    antitb("solve", "--line", "d4", "--for", "black", *rules, "--out", proof)
    antitb("book", proof, *rules, "--polyglot", path)
    rng = random.Random(1)
    with chess.polyglot.open_reader(path) as reader:
        for rights in ["KQkq", "-"] * 10:
            board = chess.variant.SuicideBoard(
                f"{chess.STARTING_BOARD_FEN} w {rights} - 0 1"
            )
            board.push_san("d4")
            while not board.is_game_over():
                if board.turn == chess.BLACK:
                    board.push(reader.find(board).move)
                else:
                    board.push(
                        rng.choice(
                            [m for m in board.legal_moves if not board.is_castling(m)]
                        )
                    )
            assert board.result() == "0-1"


def test_the_repertoire_has_no_move_while_a_giveaway_board_may_castle(book):
    board = chess.variant.GiveawayBoard(chess.STARTING_FEN)
    assert book.get(board) is None
    board.set_castling_fen("-")
    assert book.find(board).move.uci() == "e2e3"


def test_an_exported_study_reads_back_with_the_largest_defence_first(tmp_path):
    path = tmp_path / "g6.pgn"
    antitb(
        "export",
        "pgn",
        "repertoire",
        "--line",
        "e3 g6",
        "--min-size",
        "1",
        "--chapters",
        "--out",
        path,
    )
    with path.open() as file:
        chapters = list(iter(lambda: chess.pgn.read_game(file), None))
    assert len(chapters) > 1
    for chapter in chapters:
        assert not chapter.errors
        nodes = [chapter]
        for node in nodes:
            nodes += node.variations
            if len(node.variations) > 1:
                sizes = [int(defence.comments[0].split()[0]) for defence in node.variations]
                assert sizes == sorted(sizes, reverse=True)
        assert len(nodes) <= 3000
