// Reads and writes FENs as the server spells them. What users type is read by the server.

/** @typedef {"White" | "Black"} Side */
/** @typedef {Map<string, string>} Men From a square's name to a FEN letter. */

export const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1";
export const MAX_MEN = 7;

/** From a8 to h1, as a FEN runs. */
export const SQUARES = [..."87654321"].flatMap((rank) => [..."abcdefgh"].map((file) => file + rank));

/** @type {(fen: string) => Men} */
export function menOf(fen) {
  const cells = fen.split(" ")[0].replaceAll("/", "").replace(/\d/g, (gap) => ".".repeat(Number(gap)));
  return new Map(SQUARES.flatMap((square, i) => (cells[i] === "." ? [] : [[square, cells[i]]])));
}

/** @type {(men: Men) => string} The first field of a FEN. */
export function boardOf(men) {
  const cells = SQUARES.map((square, i) => (i > 0 && i % 8 === 0 ? "/" : "") + (men.get(square) ?? "."));
  return cells.join("").replace(/\.+/g, (gap) => String(gap.length));
}

/** @type {(fen: string) => Side} */
export const turnOf = (fen) => (fen.split(" ")[1] === "w" ? "White" : "Black");

/** @type {(side: Side) => Side} */
export const other = (side) => (side === "White" ? "Black" : "White");

/** @type {(man: string) => Side} */
export const sideOf = (man) => (man === man.toUpperCase() ? "White" : "Black");

/** @type {(fen: string) => number} */
export const clockOf = (fen) => Number(fen.split(" ")[4]);

/** @type {(fen: string, clock: string) => string} */
export const withClock = (fen, clock) => fen.split(" ").with(4, clock).join(" ");

/** @type {(fen: string) => string} */
export const moveNumberOf = (fen) => fen.split(" ")[5];
