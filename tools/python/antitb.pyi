from collections.abc import Iterable
from os import PathLike
from types import TracebackType
from typing import Literal, Protocol, TypeAlias, TypeVar, final, overload

__all__ = ["MissingTableError", "Proof", "RootMove", "TableError", "Tablebase", "open_tablebase"]

# A python-chess board: AntichessBoard, GiveawayBoard or SuicideBoard.
class _Board(Protocol):
    kings: int
    queens: int
    rooks: int
    bishops: int
    knights: int
    pawns: int
    turn: bool
    ep_square: int | None
    halfmove_clock: int

_Position: TypeAlias = _Board | str
_Path: TypeAlias = str | PathLike[str]
_Rules: TypeAlias = Literal["lichess", "fics"]
_T = TypeVar("_T")

class MissingTableError(KeyError): ...
class TableError(OSError): ...

@final
class RootMove:
    @property
    def uci(self) -> str: ...
    @property
    def category(self) -> int: ...
    @property
    def dtz(self) -> int: ...
    @property
    def certain(self) -> bool: ...

@final
class Tablebase:
    @property
    def rules(self) -> _Rules: ...
    def probe_wdl(self, board: _Position) -> int: ...
    def probe_dtz(self, board: _Position) -> int: ...
    def probe_category(self, board: _Position) -> int: ...
    @overload
    def get_wdl(self, board: _Position, default: None = None) -> int | None: ...
    @overload
    def get_wdl(self, board: _Position, default: _T) -> int | _T: ...
    @overload
    def get_dtz(self, board: _Position, default: None = None) -> int | None: ...
    @overload
    def get_dtz(self, board: _Position, default: _T) -> int | _T: ...
    def root_moves(
        self, board: _Position, history: Iterable[_Position] | None = None
    ) -> list[RootMove]: ...
    def tables(self) -> list[str]: ...
    def complete_men(self) -> int: ...
    def close(self) -> None: ...
    def __enter__(self) -> Tablebase: ...
    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
        /,
    ) -> None: ...

@final
class Proof:
    def __new__(cls, path: _Path) -> Proof: ...
    @staticmethod
    def repertoire() -> Proof: ...
    @property
    def rules(self) -> _Rules: ...
    def winning_move(self, board: _Position) -> str | None: ...

def open_tablebase(
    directory: _Path,
    *,
    rules: _Rules | None = None,
    memory: int | None = None,
    max_fds: int | None = None,
    VariantBoard: type[_Board] | None = None,
) -> Tablebase: ...
