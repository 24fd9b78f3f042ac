// The lines of the repertoire in which the user has gone wrong. The browser keeps them.

/** @typedef {import("./api.js").Game} Game */
/** @typedef {Game & {name: string}} Missed It ends where the user was to move. */

const KEY = "antitb.missed";
const MOST = 200;

/** @returns {Missed[]} Oldest first. */
export function missedLines() {
  try {
    return [...JSON.parse(localStorage.getItem(KEY) ?? "[]")];
  } catch {
    return [];
  }
}

/** @param {Missed[]} lines */
function store(lines) {
  try {
    localStorage.setItem(KEY, JSON.stringify(lines.slice(-MOST)));
  } catch {
    // A browser that keeps nothing can still practise.
  }
}

const without = (/** @type {Game} */ { fen, moves }) => missedLines().filter((line) => line.fen !== fen || line.moves !== moves);

export const noteMissed = (/** @type {Missed} */ line) => store([...without(line), line]);
export const noteLearnt = (/** @type {Game} */ game) => store(without(game));
export const forgetMissed = () => store([]);

/** @type {(game: Game) => string | undefined} The move that leads toward the oldest of them. */
export function moveTowardMissed({ fen, moves }) {
  const played = moves && `${moves} `;
  return missedLines().find((line) => line.fen === fen && line.moves.startsWith(played))?.moves.slice(played.length).split(" ")[0];
}
