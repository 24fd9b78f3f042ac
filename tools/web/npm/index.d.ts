/** 2 is a win, 0 a draw and -2 a loss. 1 and -1 are a win and a loss that the fifty-move rule draws. */
export type Result = -2 | -1 | 0 | 1 | 2;

/** A legal move, with its values for the side that plays it. */
export interface RootMove {
  uci: string;
  /** The result at the game's clock. It is a draw where repetition saves the loser. */
  category: Result;
  /** The plies to the next capture, pawn move or end of the game, this move included. */
  dtz: number;
  /** The plies to the end of the game, if the files for that are there. */
  dtw: number | null;
  /** False if the search for a saving repetition was cut short, so that the result may yet be a draw. */
  certain: boolean;
}

export interface Options {
  /** Who wins a stalemate. The default is "lichess". */
  rules?: "lichess" | "fics";
  /** The bytes that tables unpacked for speed may take, up to 2 GiB. The default is 64 MiB. */
  memory?: number;
}

/** What a probe throws when it lacks a file. A file that is damaged or unreadable gives the name "TableError". */
export interface MissingTableError extends Error {
  name: "MissingTableError";
  /** Such as "KvR.wdl". */
  file: string;
}

/**
 * A set of tables. Positions are FENs, and values are for the side to move. A FEN that is malformed, or has
 * more men than any table, throws a RangeError.
 */
export interface Tablebase {
  /** The result at clock 0. It needs no DTZ file. */
  wdl(fen: string): Result;
  /** The result at the position's own clock. */
  category(fen: string): Result;
  /** The plies to the next capture, pawn move or end of the game: positive for a win, negative for a loss, and 0 for a draw or a finished game. */
  dtz(fen: string): number;
  /** The plies to the end of the game, with the sign of `dtz`. It ignores the fifty-move rule, and needs the table's DTW file. */
  dtw(fen: string): number;
  /** Every legal move, best first, under the fifty-move rule and threefold repetition. `history` has the game's earlier positions, oldest first. */
  rootMoves(fen: string, history?: readonly string[]): RootMove[];
  /** Best play for both sides to the end of the game, in UCI notation. */
  bestLine(fen: string): string[];
  /** The tables that have a WDL file, such as "KvR". */
  tables(): string[];
  /** The most men up to which every table has a WDL file, or 0. */
  completeMen(): number;
  /** Looks again for files that were missing or damaged. */
  refresh(): void;
  /** Frees the memory. Later calls throw. */
  close(): void;
}

/**
 * Opens tables, whose files are read when first needed.
 * @param source In Node.js it may be a folder. Anywhere it may be a map from names such as "KvR.wdl" to the files' bytes, to which you can add later.
 */
export function openTablebase(source: string | ReadonlyMap<string, Uint8Array>, options?: Options): Promise<Tablebase>;

export function isMissingTable(error: unknown): error is MissingTableError;
