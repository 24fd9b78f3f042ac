"""The engine's side of UCI, line by line. ANTITB_TABLES holds the tables of up to four men."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import antitb
import chess.engine
import pytest
from chess.variant import AntichessBoard, SuicideBoard

import games

ANTITB = os.environ.get("ANTITB", "target/release/antitb")
TABLES = Path(os.environ["ANTITB_TABLES"])
ROOK_ENDING = "7k/8/8/8/8/8/8/R7 w - - 0 1"
MIDDLEGAME = "position startpos moves g2g3 b7b6"

OTHER_ENGINE = """#!{python}
import sys
for line in sys.stdin:
    print(line, end="", file=open(__file__ + ".log", "a"))
    if line == "uci\\n":
        print("option name UCI_Variant type combo default chess var chess var antichess")
        print("option name Skill Level type spin default 1 min 1 max 9")
        print("uciok")
    elif line == "isready\\n":
        print("readyok")
    elif line.startswith("go"):
        {on_go}
    elif line == "stop\\n":
        {on_stop}
    sys.stdout.flush()
"""


class Client:
    def __init__(self, process):
        self.process = process

    def send(self, *lines):
        for line in lines:
            self.process.stdin.write((line if isinstance(line, bytes) else line.encode()) + b"\n")
        self.process.stdin.flush()

    def until(self, start):
        """The lines up to and including the first that begins with `start`."""
        lines = []
        while not lines or not lines[-1].startswith(start):
            line = self.process.stdout.readline()
            assert line, f"the engine exited after {lines}"
            lines.append(line.decode().strip())
        return lines

    def go(self, *lines):
        """The move, and all that was said before it."""
        self.send(*lines)
        said = self.until("bestmove")
        return said[-1].split()[1], "\n".join(said[:-1])


@pytest.fixture
def client():
    command = [ANTITB, "uci", "--tables", TABLES]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield Client(process)
            process.communicate(b"quit\n", timeout=600)
            assert process.returncode == 0
        finally:
            process.kill()


def other_engine(folder, on_go, on_stop="pass"):
    path = folder / "other engine"
    path.write_text(OTHER_ENGINE.format(python=sys.executable, on_go=on_go, on_stop=on_stop))
    path.chmod(0o755)
    return path


def is_legal(move, fen=AntichessBoard.starting_fen, moves=""):
    board = AntichessBoard(fen)
    for uci in moves.split():
        board.push_uci(uci)
    return move in [legal.uci() for legal in board.legal_moves]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("hello", "unknown command"),
        (b"\xff\xfe\x00", "unknown command"),
        ("setoption Hash 5", "write setoption"),
        ("setoption name Hash value -1", "from 1 to"),
        ("setoption name Contempt value 5", "unknown option"),
        ("setoption name UCI_Variant value atomic", "antichess, giveaway or suicide"),
        ("setoption name ProofPath value no such folder", "no such folder"),
        ("setoption name BookPath value no such book", "no such book"),
        ("setoption name Engine value ./no such engine", "cannot be started"),
        pytest.param("x" * 3_000_000, "is ignored", id="endless line"),
    ],
)
def test_a_bad_line_gives_an_info_string_and_play_goes_on(client, line, words):
    move, said = client.go(f"position fen {ROOK_ENDING}", line, "go depth 2")
    assert any(row.startswith("info string") and words in row for row in said.splitlines()), said
    assert is_legal(move, ROOK_ENDING)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("position", "write position"),
        ("position fen 8/8 w", "8 ranks"),
        ("position startpos moves e2e5", "not legal"),
        ("position fen r3k3/8/8/8/p7/8/8/7N b q - 0 1 moves e8c8", "no castling"),
    ],
)
def test_a_bad_position_gives_an_info_string_and_the_null_move(client, line, words):
    move, said = client.go(f"position fen {ROOK_ENDING}", line, "go depth 2")
    assert move == "0000" and words in said


def test_a_first_move_in_a_hurry_comes_from_the_book(client):
    deep = f"position startpos moves {deep_in_the_repertoire()}"
    assert client.go(deep, "go wtime 0 btime 0")[1].endswith("proof")


def test_black_has_the_refutation_of_a_losing_first_move(client):
    assert client.go("position startpos moves b1c3", "go depth 1")[1].endswith("proof")


def deep_in_the_repertoire():
    board, proof = AntichessBoard(), antitb.Proof.repertoire()
    board.push_san("e3")
    while len(board.piece_map()) > 20 or board.turn == chess.BLACK:
        is_first = len(board.move_stack) == 1
        defence = "d7d5" if is_first else next(iter(board.legal_moves)).uci()
        board.push_uci(defence if board.turn == chess.BLACK else proof.winning_move(board))
    return " ".join(move.uci() for move in board.move_stack)


def test_the_castling_letters_of_a_suicide_board_are_ignored(tmp_path):
    board = SuicideBoard(chess.STARTING_FEN)
    with chess.engine.SimpleEngine.popen_uci([ANTITB, "uci", "--tables", str(tmp_path)]) as engine:
        while not board.is_game_over() and board.ply() < 30:
            board.push(engine.play(board, chess.engine.Limit(depth=2)).move)
    assert board.ply() > 10


@pytest.mark.parametrize("limits", ["wtime x", "wtime -5 btime 0", "nodes 0", "depth 0", "btime 9"])
def test_any_limits_give_a_legal_move(client, limits):
    assert is_legal(client.go(MIDDLEGAME, f"go {limits}")[0], moves="g2g3 b7b6")


@pytest.mark.parametrize("fault", ["missing", "damaged"])
@pytest.mark.parametrize("fen", [ROOK_ENDING, "7k/8/8/8/8/8/p7/R7 w - - 0 1"])
def test_a_bad_table_gives_an_info_string_and_play_goes_on(client, tmp_path, fault, fen):
    for path in TABLES.glob("?v?.*"):
        shutil.copyfile(path, tmp_path / path.name)
    table = tmp_path / "KvR.wdl"
    table.write_bytes(table.read_bytes()[:-1]) if fault == "damaged" else table.unlink()
    setup = f"setoption name TablePath value {tmp_path}", f"position fen {fen}"
    move, said = client.go(*setup, "go depth 6")
    assert any("info string" in row and "KvR.wdl" in row for row in said.splitlines()), said
    assert fault in said
    assert is_legal(move, fen)

    shutil.copy(TABLES / "KvR.wdl", tmp_path)
    _, said = client.go("ucinewgame", f"position fen {ROOK_ENDING}", "go depth 1")
    assert said.endswith("string tables")


def test_depths_give_a_mate_score_and_damaged_ones_leave_the_distances(client, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "fixtures/dtw-v1", tmp_path, dirs_exist_ok=True)
    position = "position fen 8/8/8/8/8/P7/8/7k b - - 0 1"
    _, said = client.go(f"setoption name TablePath value {tmp_path}", position, "go depth 1")
    assert "score mate -23 " in said

    (tmp_path / "copy").mkdir()
    for path in tmp_path.glob("*.*"):
        (tmp_path / "copy" / path.name).write_bytes(
            b"" if path.suffix == ".dtw" else path.read_bytes()
        )
    _, said = client.go(f"setoption name TablePath value {tmp_path}/copy", position, "go depth 1")
    assert "KvP.dtw is damaged" in said
    assert said.endswith("string tables")


@pytest.mark.parametrize("men", ["RN6", "RN5B", "RR2N2B"])
def test_a_partial_set_is_used_without_a_word(client, tmp_path, men):
    for path in [*TABLES.glob("?v?.*"), *TABLES.glob("RRvK.*")]:
        shutil.copy(path, tmp_path)
    fen = f"8/7k/8/8/8/8/8/{men} w - - 0 1"
    setup = f"setoption name TablePath value {tmp_path}", f"position fen {fen}"
    move, said = client.go(*setup, "go depth 6")
    assert "info string" not in said
    assert is_legal(move, fen)
    _, said = client.go("position fen 8/7k/8/8/8/8/8/RR6 w - - 0 1", "go depth 1")
    assert said.endswith("string tables")


def test_without_dtz_files_the_move_keeps_the_win(client, tmp_path):
    for path in TABLES.glob("?v?.wdl"):
        shutil.copy(path, tmp_path)
    setup = f"setoption name TablePath value {tmp_path}", f"position fen {ROOK_ENDING}"
    move, said = client.go(*setup, "go depth 1")
    assert ".dtz" in said
    _, said = client.go(
        f"setoption name TablePath value {TABLES}", f"{setup[1]} moves {move}", "go"
    )
    assert "score cp -199" in said


@pytest.mark.parametrize("threads", [1, 3])
def test_isready_is_answered_while_thinking_and_stop_ends_it(client, threads):
    client.send(f"setoption name Threads value {threads}", MIDDLEGAME, "go infinite")
    client.until("info depth 3")
    client.send("isready")
    assert not any(line.startswith("bestmove") for line in client.until("readyok"))
    assert is_legal(client.go("stop")[0], moves="g2g3 b7b6")


@pytest.mark.parametrize(("go", "end"), [("infinite", "stop"), ("ponder wtime 900", "ponderhit")])
def test_a_known_move_is_held_back_until_it_is_asked_for(client, go, end):
    client.send(f"position fen {ROOK_ENDING}", f"go {go}")
    client.until("info depth 1")
    client.send("isready")
    assert client.until("readyok") == ["readyok"]
    assert is_legal(client.go(end)[0], ROOK_ENDING)


def test_searchmoves_binds_proofs_tables_and_search(client):
    for position in ["startpos", "startpos moves e2e3 d7d5", f"fen {ROOK_ENDING}"]:
        wanted = "a1a8" if "fen" in position else "h2h3"
        assert client.go(f"position {position}", f"go searchmoves {wanted} depth 2")[0] == wanted


def test_a_finished_game_has_no_move(client):
    assert client.go("position fen 8/8/8/8/8/8/8/R7 b - - 0 1", "go depth 1")[0] == "(none)"


def test_the_search_finds_a_win_through_the_tables(client):
    _, said = client.go("position fen 7k/6p1/8/8/8/8/8/RR2N3 w - - 0 1", "go depth 8")
    assert "tbhits 0" not in said.splitlines()[-1]


def test_the_solver_proves_a_win_that_is_not_in_the_book(client):
    setup = "setoption name OwnBook value false", "position startpos moves e2e3 d7d6"
    assert client.go(*setup, "go movetime 600000")[1].endswith("string solver")


def test_a_mate_score_stays_one_to_the_end_of_the_game(client):
    board = AntichessBoard("8/N4k2/6P1/1p6/8/4P3/3r4/8 w - - 0 1")
    mates = []
    while not board.is_game_over():
        move, said = client.go(f"position fen {board.fen()}", "go nodes 300000")
        mates.append(abs(int(said.rsplit(" score mate ", 1)[1].split()[0])))
        board.push_uci(move)
    assert mates == sorted(mates, reverse=True)
    assert len(mates) == 9


def test_black_avoids_the_replies_that_are_proved_to_lose(client):
    move, _ = client.go("position startpos moves e2e3", "go depth 1 searchmoves d7d5 b7b6 d7d6")
    assert move == "b7b6"


@pytest.mark.parametrize("analyses", ["false", "true"])
def test_a_limit_of_nodes_gives_the_same_answer_in_each_game(client, analyses):
    client.send(f"setoption name UCI_AnalyseMode value {analyses}")
    game = ("ucinewgame", "position startpos moves b2b3 g7g6", "go nodes 5000")
    answers = (client.go(*game) for _ in range(4))
    ends = {(move, re.sub(r" (time|nps) \d+", "", said.splitlines()[-1])) for move, said in answers}
    assert len(ends) == 1


def test_black_varies_among_the_hard_replies(client):
    hard = {"g7g5", "e7e6", "b7b5", "c7c5", "b7b6"}
    game = ("ucinewgame", "position startpos moves e2e3", "go wtime 9000 btime 9000")
    replies = {client.go(*game)[0] for _ in range(30)}
    assert len(replies) > 1 and replies <= hard


def test_a_player_s_own_lines_go_before_the_built_in_book(client, tmp_path):
    game = ("position startpos moves e2e3 b7b6", "go depth 2")
    move, said = client.go(*game)
    assert (move, said.endswith("open book")) == ("a2a4", True)
    (tmp_path / "my lines.pgn").write_text("1. e3 b6 2. h4 *")
    assert client.go(f"setoption name BookPath value {tmp_path}/my lines.pgn", *game)[0] == "h2h4"


def test_the_loser_takes_a_draw_by_repetition(client):
    moves = "a1a2 h8h7 a2a1 h7h8 a1a2 h8h7 a2a1"
    move, said = client.go(f"position fen {ROOK_ENDING} moves {moves}", "go depth 1")
    assert (move, "score cp 0" in said) == ("h7h8", True)


@pytest.mark.parametrize("order", [1, -1])
def test_another_engine_gets_the_middlegame_whatever_the_order_of_options(client, tmp_path, order):
    path = other_engine(tmp_path, on_go='print("bestmove h2h4")')
    options = [f"Engine value {path}", "EngineOptions value Skill Level=3", "Hash value 1"]
    client.send(*(f"setoption name {option}" for option in options[::order]))
    assert client.go(MIDDLEGAME, "go wtime 900000 btime 5000")[0] == "h2h4"
    assert client.go(f"position fen {ROOK_ENDING}", "go depth 1")[1].endswith("tables")
    assert client.go("position startpos moves e2e3 d7d5", "go depth 1")[1].endswith("proof")
    heard = Path(f"{path}.log").read_text()
    assert "name UCI_Variant value antichess\nsetoption name Skill Level value 3\n" in heard
    assert heard.count("\ngo ") == 1
    assert "moves g2g3 b7b6\ngo wtime " in heard


def test_the_other_engine_cannot_play_a_move_that_is_proved_to_lose(client, tmp_path):
    path = other_engine(tmp_path, on_go='print("bestmove d7d5")')
    setup = f"setoption name Engine value {path}", "position startpos moves e2e3"
    move, said = client.go(*setup, "go depth 1 searchmoves d7d5 b7b6 c7c5")
    assert move in ["b7b6", "c7c5"]
    assert "ruled out" in said


@pytest.mark.parametrize(
    ("fen", "wanted", "played", "words"),
    [
        ("8/2ppppp1/8/8/8/8/7R/k7 w - - 0 1", "h2h3", "h2b2", "string solver"),
        ("k7/7R/1P6/8/8/8/2PPPP2/8 w - - 99 90", "b6b7", "h7h6", "loses by force"),
    ],
)
def test_the_solver_overrules_the_other_engine(client, tmp_path, fen, wanted, played, words):
    # The first look at the moves settles these, so the other engine cannot be too quick.
    path = other_engine(tmp_path, on_go=f'print("bestmove {wanted}")')
    client.send(f"setoption name Engine value {path}")
    go = f"go movetime 600000 nodes 1000 searchmoves {wanted} {played}"
    move, said = client.go(f"position fen {fen}", go)
    assert (move, words in said) == (played, True)


def test_a_bad_proof_leaves_the_others_in_use(client, tmp_path):
    shutil.copy(Path(__file__).parents[1] / "fixtures/e4.proof", tmp_path)
    (tmp_path / "a.proof").write_text("junk")
    setup = f"setoption name ProofPath value {tmp_path}", "position startpos moves e2e4"
    _, said = client.go(*setup, "go depth 1")
    assert "a.proof" in said
    assert said.endswith("string proof")


def test_stop_reaches_the_other_engine(client, tmp_path):
    path = other_engine(tmp_path, 'print("info depth 77")', on_stop='print("bestmove h2h4")')
    client.send(f"setoption name Engine value {path}", MIDDLEGAME, "go infinite")
    client.until("info depth 77")
    assert client.go("stop")[0] == "h2h4"


@pytest.mark.parametrize(
    ("on_go", "words"),
    [("sys.exit(1)", "has exited"), ('print("bestmove e1g1")', "illegal"), ("pass", "in time")],
)
def test_our_search_takes_over_from_an_engine_that_fails(client, tmp_path, on_go, words):
    setup = f"setoption name Engine value {other_engine(tmp_path, on_go)}", MIDDLEGAME
    move, said = client.go(*setup, "go movetime 200")
    assert words in said
    assert "info depth 1 " in said
    assert is_legal(move, moves="g2g3 b7b6")


def test_a_piped_script_with_a_bom_and_crlf_gets_its_move():
    script = f"\ufeffuci\r\n\r\n{MIDDLEGAME}\r\ngo depth 3".encode()
    said = subprocess.check_output([ANTITB, "uci"], input=script).decode()
    assert "info string" not in said
    assert "uciok" in said and "info depth 3" in said and "bestmove" in said


@pytest.mark.parametrize("variant", [AntichessBoard, SuicideBoard])
def test_python_chess_plays_a_whole_game_with_pondering(variant):
    board = variant(AntichessBoard.starting_fen)
    board.push_uci("g2g3")
    limit = chess.engine.Limit(white_clock=0.2, black_clock=0.2)
    with (
        chess.engine.SimpleEngine.popen_uci([ANTITB, "uci"], timeout=600) as white,
        chess.engine.SimpleEngine.popen_uci([ANTITB, "uci"], timeout=600) as black,
    ):
        while games.result(board) is None:
            move = (white if board.turn else black).play(board, limit, ponder=True).move
            assert move in board.legal_moves
            board.push(move)


def analyse(moves, limit, **options):
    board = AntichessBoard()
    for move in moves.split():
        board.push_uci(move)
    with chess.engine.SimpleEngine.popen_uci([ANTITB, "uci"], timeout=600) as engine:
        engine.configure({"UCI_ShowWDL": True})
        return board, engine.analyse(board, limit, **options)


def test_a_defender_in_a_proof_says_that_it_loses_and_gives_the_whole_line():
    board, info = analyse("e2e3 f7f6 d1h5", chess.engine.Limit(depth=1))
    assert info["score"].white() >= chess.engine.Cp(20000)
    assert info["wdl"].relative == chess.engine.Wdl(0, 0, 1000)
    for move in info["pv"]:
        board.push(move)
    assert board.result() == "1-0"


def test_multipv_gives_different_moves_best_first():
    _, infos = analyse("g2g3 b7b6", chess.engine.Limit(depth=5), multipv=4)
    scores = [info["score"].relative for info in infos]
    assert len({info["pv"][0] for info in infos}) == 4
    assert scores == sorted(scores, reverse=True)
    assert all(info["wdl"].relative.total() == 1000 for info in infos)


def test_a_forced_end_is_a_mate_with_a_line_of_that_length():
    _, info = analyse("d2d3", chess.engine.Limit(depth=1), options={"TablePath": "<empty>"})
    assert info["score"].relative.mate() == len(info["pv"]) // 2 > 0


def test_perft_gives_the_known_count_and_can_be_stopped(client):
    client.send("position startpos", "go perft 4")
    said = client.until("Nodes searched")
    assert (len(said), said[-1]) == (22, "Nodes searched: 153299")
    client.send("go perft 60", "stop")
    assert client.until("info string") == ["info string perft is stopped"]
