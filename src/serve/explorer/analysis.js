// What a search adds to a position.

import { turnOf } from "./fen.js";
import { compact, outcome, percent, plies, pointsFor } from "./words.js";

/** @typedef {import("./api.js").Analysis} Analysis */
/** @typedef {import("./api.js").Position} Position */

/** The plies that are shown of a line that is only a guess. */
const GUESSED_PLIES = 8;

/** @type {(standing: import("./api.js").Standing, side: import("./fen.js").Side) => import("./api.js").Result} */
export function resultOf({ outcome: proved }, side) {
  if (proved === null || proved === "draw") return proved ?? "unknown";
  return proved === side.toLowerCase() ? "win" : "loss";
}

/** @type {(position: Position, analysis: Analysis) => Position} With the search's results, points and order. */
export function withAnalysis(position, analysis) {
  const turn = turnOf(position.fen);
  const moves = analysis.moves.flatMap((found) => position.moves.filter((move) => move.uci === found.uci).map((move) => ({
    ...move,
    result: move.result === "unknown" ? resultOf(found, turn) : move.result,
    points: pointsFor(found.score, turn),
  })));
  return { ...position, result: resultOf(analysis, turn), moves };
}

/** @type {(analysis: Analysis) => import("./api.js").LineMove[]} */
export const lineOf = ({ outcome: proved, line }) => (proved ? line : line.slice(0, GUESSED_PLIES));

/** @type {(fen: string, analysis: Analysis) => [headline: string, explanation: string]} A proof and an estimate share no word. */
export function describeAnalysis(fen, analysis) {
  const [turn, effort] = [turnOf(fen), `${compact(analysis.nodes)} positions`];
  if (!analysis.outcome) return [`Estimate: ${percent(analysis.score)} for White`, `White’s expected points, after a search of ${effort}.`];
  const length = analysis.plies ? ` The game ends ${analysis.plies_exact ? "in exactly" : "within"} ${plies(analysis.plies)}.` : "";
  return [outcome(resultOf(analysis, turn), turn), `${turn} to move. Proved by a search of ${effort}.${length}`];
}
