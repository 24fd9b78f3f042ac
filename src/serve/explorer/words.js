// Results in words.

import { MAX_MEN, clockOf, menOf, other, sideOf, turnOf } from "./fen.js";

/** @typedef {import("./api.js").Result} Result */
/** @typedef {import("./api.js").Position} Position */
/** @typedef {import("./fen.js").Side} Side */

export const CLOCK_LIMIT = 100;

/** @type {Result[]} Best first. */
export const RESULTS = ["win", "cursed-win", "draw", "blessed-loss", "loss"];

const DRAWS = {
  repetition: ["repetition", "This position has arisen three times."],
  "fifty-moves": ["the fifty-move rule", `${CLOCK_LIMIT} plies have passed without a capture or pawn move.`],
  insufficient: ["insufficient material", "Bishops on opposite colours can never capture each other."],
};

/** @type {Record<string, string>} */
const ROLES = { k: "king", q: "queen", r: "rook", b: "bishop", n: "knight", p: "pawn" };

/** @type {(man: string) => string} */
export const roleName = (man) => ROLES[man.toLowerCase()];

/** @type {(man: string) => string} */
export const manName = (man) => `${sideOf(man)} ${roleName(man)}`;

export const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;

/** @type {(share: number) => string} */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @type {(score: number, side: Side) => number} Turns White's points into a side's. */
export const pointsFor = (score, side) => (side === "White" ? score : 1 - score);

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

/** @type {(value: {dtz: number | null, dtw: number | null}) => string} To follow a result. */
export const describeDistances = ({ dtz, dtw }) => (dtz ? `, DTZ ${Math.abs(dtz)}` : "") + (dtw ? `, DTW ${Math.abs(dtw)}` : "");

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
  if (ending) {
    const [rule, reason] = DRAWS[ending];
    const since = position.plies_after_draw;
    return [`Draw by ${rule}`, since ? `That ended the game ${plies(since)} ago, and later moves change nothing.` : reason];
  }
  if (result === "unknown") return describeUnknown(position);
  if (result === "draw" && dtz) return [headline, `${turn} to move. ${dtz > 0 ? turn : other(turn)} cannot get through without letting a position arise a third time.`];
  if (result === "draw") return [headline, `${turn} to move. Neither side can force a win.`];
  if (dtz !== null) return [headline, ...describeDistance(fen, Math.abs(dtz), winner), ...(dtw ? [describeDepth(fen, dtw)] : [])];
  if (position.missing) return [headline, `${turn} to move. The proof ends here, in a table that is missing.`];
  if (position.by_book) return [headline, `${turn} to move. The book has proved this line, within the fifty-move rule.`];
  const source = proved ? "A stored proof answers every defence, within the fifty-move rule" : "The results of the moves settle it";
  return [headline, `${turn} to move. ${source}.`];
}

/** @type {(fen: string, dtw: number) => string} */
export function describeDepth(fen, dtw) {
  const condition = clockOf(fen) + Math.abs(dtw) > CLOCK_LIMIT ? "Without the fifty-move rule, the" : "The";
  return `${condition} quickest win takes ${plies(dtw)} against the longest defence (DTW).`;
}

/** @type {(fen: string, distance: number, winner: Side) => string[]} */
function describeDistance(fen, distance, winner) {
  const [toMove, clock] = [`${turnOf(fen)} to move.`, clockOf(fen)];
  if (distance > CLOCK_LIMIT) {
    return [`${toMove} Without the rule ${winner} would win, but somewhere on the way ${other(winner)} can hold out for more than ${CLOCK_LIMIT} plies with no capture or pawn move.`];
  }
  const latest = CLOCK_LIMIT - distance;
  return [
    `${toMove} With best play, the next capture, pawn move or end of the game is ${plies(distance)} away (DTZ).`,
    clock <= latest
      ? `The fifty-move rule changes nothing: the win holds with the clock at up to ${latest}.`
      : `The clock leaves only ${plies(CLOCK_LIMIT - clock)}. ${winner} would win with the clock at ${latest} or less.`,
  ];
}

/** @type {(position: Position) => [string, ...string[]]} */
function describeUnknown({ fen, missing, lacks_proof: lacksProof, moves, published, known }) {
  const turn = turnOf(fen);
  if (missing) return [`The table ${missing} is missing`];
  if (lacksProof) return ["Not known offline", "A stored proof may settle this, but that part of it is not on this device yet."];
  const lost = moves.filter((move) => move.result === "loss").length;
  const tally = lost > 0 ? [`${lost} of ${turn}’s ${counted(moves.length, "move")} ${lost === 1 ? "is" : "are"} proved to lose.`] : [];
  if (known) return [published === "unknown" ? "Not proved" : `Published, not proved here: ${outcome(published, turn)}`, ...tally, `${known}.`];
  const men = menOf(fen).size;
  const reason = men > MAX_MEN ? `Tables have at most ${MAX_MEN} men, and this position has ${men}.` : "The tables cannot settle it.";
  return ["Not proved", `${turn} to move. ${reason}`, ...tally];
}
