// Results in words.

import { MAX_MEN, START, clockOf, menOf, other, repetitionKey, sideOf, turnOf } from "./fen.js";

/** @typedef {import("./api.js").Result} Result */
/** @typedef {import("./api.js").Position} Position */
/** @typedef {import("./fen.js").Side} Side */

export const CLOCK_LIMIT = 100;

/** @type {Result[]} Best first. */
export const RESULTS = ["win", "cursed-win", "draw", "blessed-loss", "loss"];

/** @type {Record<string, string>} */
const ROLES = { k: "king", q: "queen", r: "rook", b: "bishop", n: "knight", p: "pawn" };

/** @type {(man: string) => string} */
export const manName = (man) => `${sideOf(man)} ${ROLES[man.toLowerCase()]}`;

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** @type {(count: number) => string} */
export const plies = (count) => counted(Math.abs(count), "ply", "plies");

/** @type {(result: Result) => Result} */
export const opposite = (result) => RESULTS[4 - RESULTS.indexOf(result)] ?? "unknown";

/** @type {(result: Result, side: Side) => string} */
export function outcome(result, side) {
  return {
    win: `${side} wins`,
    "cursed-win": `Draw: the fifty-move rule saves ${other(side)}`,
    draw: "Draw",
    "blessed-loss": `Draw: the fifty-move rule saves ${side}`,
    loss: `${other(side)} wins`,
    unknown: "Unknown",
  }[result];
}

/**
 * The headline for a position, then its explanation.
 * @param {Position} position
 * @returns {[string, ...string[]]}
 */
export function describe(position) {
  const { fen, ending, result, dtz, dtw, proved, rules } = position;
  const turn = turnOf(fen);
  const headline = outcome(result, turn);
  const winner = result.endsWith("win") ? turn : other(turn);
  if (ending === "no-men") return [`${winner} has won`, `${winner} has no men left.`];
  if (ending === "stalemate") {
    const rule = rules === "fics" ? "Then the side with fewer men wins" : "That wins the game";
    return [result === "draw" ? "Draw" : `${winner} has won`, `${turn} has no move. ${rule}.`];
  }
  if (ending === "insufficient") return ["Draw", "Bishops on opposite colours can never capture each other."];
  if (clockOf(fen) >= CLOCK_LIMIT) {
    return ["Draw by the fifty-move rule", `${plies(clockOf(fen))} have passed without a capture or pawn move.`];
  }
  if (result === "unknown") return describeUnknown(position);
  if (result === "draw") return [headline, `${turn} to move. Neither side can force a win, whatever the clock.`];
  if (dtz !== null) return [headline, ...describeDistance(fen, Math.abs(dtz), winner), ...(dtw ? [describeDepth(fen, dtw)] : [])];
  if (position.missing) return [headline, `${turn} to move. The proof ends here, in a table that the server lacks. To play on, build it:`];
  const source = proved ? "A built-in proof answers every defence, within the fifty-move rule" : "The results of the moves settle it";
  return [headline, `${turn} to move. ${source}.`];
}

/** @type {(fen: string, dtw: number) => string} */
export function describeDepth(fen, dtw) {
  const condition = clockOf(fen) + Math.abs(dtw) > CLOCK_LIMIT ? "Without the fifty-move rule, the" : "The";
  return `${condition} quickest win takes ${plies(dtw)} against the longest defence.`;
}

/** @type {(fen: string, distance: number, winner: Side) => string[]} */
function describeDistance(fen, distance, winner) {
  const [toMove, clock] = [`${turnOf(fen)} to move.`, clockOf(fen)];
  if (distance > CLOCK_LIMIT) {
    return [`${toMove} Without the rule ${winner} would win, but somewhere on the way ${other(winner)} can hold out for more than ${CLOCK_LIMIT} plies with no capture or pawn move.`];
  }
  const latest = CLOCK_LIMIT - distance;
  return [
    `${toMove} With best play, the next capture, pawn move or end of the game is ${plies(distance)} away.`,
    clock <= latest
      ? `The fifty-move rule changes nothing: the win holds with the clock at up to ${latest}.`
      : `The clock leaves only ${plies(CLOCK_LIMIT - clock)}. ${winner} would win with the clock at ${latest} or less.`,
  ];
}

/** @type {(position: Position) => [string, ...string[]]} */
function describeUnknown({ fen, missing, moves, rules }) {
  if (missing) {
    return [`The table ${missing} is missing`, "Build it in the server’s folder of tables, and this page will pick it up:"];
  }
  if (repetitionKey(fen) === repetitionKey(START) && rules === "lichess") {
    return [
      "White wins with 1.e3",
      "Mark Watkins solved the game in 2016. The proofs built in here cover some of Black’s replies, under the fifty-move rule.",
      "Play e3, choose a reply, and follow its proof down into the tables.",
    ];
  }
  const proved = moves.filter((move) => move.result === "loss").length;
  if (proved > 0) {
    return [`${proved} of ${counted(moves.length, "move")} proved to lose`, `${turnOf(fen)} to move. The built-in proofs say nothing of the others.`];
  }
  const men = menOf(fen).size;
  return ["Beyond the tables", `${turnOf(fen)} to move. Tables have at most ${MAX_MEN} men, this position has ${men}, and no built-in proof covers it.`];
}
