// The lines of the repertoire in which the user has gone wrong. The browser keeps them.

import { address } from "./address.js";
import { START } from "./fen.js";
import { KeptList } from "./store.js";

/** @typedef {import("./api.js").Game} Game */
/** @typedef {Game & {name: string}} Missed It ends where the user was to move. */

/** @type {KeptList<Missed>} */
const kept = new KeptList("antitb.missed", 200);

/** Oldest first. */
export const missedLines = () => kept.read();

/** @type {(line: Game, game: Game) => boolean} */
const isSame = (line, { fen, moves }) => line.fen === fen && line.moves === moves;

const without = (/** @type {Game} */ game) => missedLines().filter((line) => !isSame(line, game));

export const noteMissed = (/** @type {Missed} */ line) => kept.write([...without(line), line]);
export const noteLearnt = (/** @type {Game} */ game) => kept.write(without(game));
export const forgetMissed = () => kept.write([]);

/** @type {(game: Game) => Missed | undefined} The one after this game's, going round, or else the oldest. */
export function missedAfter(game) {
  const lines = missedLines();
  return lines[(lines.findIndex((line) => isSame(line, game)) + 1) % lines.length];
}

/**
 * Where a missed line is practised.
 * @param {Game} line
 * @param {string} then The line to practise once none is missed. By default it is this one's first move.
 */
export function addressOfMissed({ fen, moves }, then = "") {
  return address({ practice: true, fen, line: moves, then: then || (fen === START && moves.split(" ")[0]) });
}

/** @type {(game: Game) => string | undefined} The move that leads toward the oldest of them. */
export function moveTowardMissed({ fen, moves }) {
  const played = moves && `${moves} `;
  return missedLines().find((line) => line.fen === fen && line.moves.startsWith(played))?.moves.slice(played.length).split(" ")[0];
}
