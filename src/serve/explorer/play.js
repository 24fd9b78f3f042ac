// What the pages with a board share.

import { readGame } from "./api.js";
import { html } from "./dom.js";
import { menOf, turnOf } from "./fen.js";
import { endOf, graft, stepsOf } from "./tree.js";

/** @typedef {import("./api.js").Move} Move */
/** @typedef {import("./tree.js").Step} Step */

/** Long enough for the eye to tell the user's move from the reply. */
const REPLY_MILLISECONDS = 300;

/** @type {(moves: string, fen: string, signal: AbortSignal, onto?: Step) => Promise<Step[]>} All must be legal. */
export async function readLine(moves, fen, signal, onto) {
  const read = await readGame(moves, { fen }, signal);
  if (read.problem) throw new Error(read.problem);
  return graft(read, onto);
}

/** @type {(query: URLSearchParams, signal: AbortSignal) => Promise<{start: Step, current: Step, problem: string | null}>} The tree in an address of the board. */
export async function readAddress(query, signal) {
  const read = await readGame(query.get("moves") ?? "", { fen: query.get("fen") ?? "" }, signal);
  if (read.nodes.length === 0) throw new Error(read.problem ?? "");
  const [start] = graft(read);
  return { start, current: (query.has("at") && stepsOf(start)[Number(query.get("at"))]) || endOf(start), problem: read.problem };
}

/**
 * Shows a position on which `moves` can be played.
 * @param {import("./board.js").Board} board
 * @param {Step} step
 * @param {Move[]} moves
 * @param {(move: Move) => unknown} play
 */
export function offerMoves(board, { fen, uci }, moves = [], play = () => {}) {
  const starting = (/** @type {string} */ prefix) => moves.filter((move) => move.uci.startsWith(prefix));
  board.onMove = (from, to) => {
    const choices = starting(from + to);
    if (choices.length === 1) return play(choices[0]);
    const men = [...(turnOf(fen) === "White" ? "KQRBN" : "kqrbn")];
    return board.offer(to, men, (man) => play(starting(from + to + man.toLowerCase())[0]));
  };
  board.point("");
  board.show({
    men: menOf(fen),
    last: uci,
    targets: (from) => starting(from).map((move) => move.uci.slice(2, 4)),
    forced: moves.filter((move) => move.capture).map((move) => move.uci.slice(0, 2)),
  });
}

/** @type {(san: string) => Node} */
export const drawSign = (san) => html("p", { class: "sign" }, `✓ ${san} is right`);

/** @param {AbortSignal} signal */
export async function waitToReply(signal) {
  await new Promise((resume) => setTimeout(resume, REPLY_MILLISECONDS));
  signal.throwIfAborted();
}

/**
 * Lays out a board, what goes under it, and the panel at its side.
 * @param {import("./board.js").Board} board
 * @param {Node[]} under
 * @param {Node[]} panel
 */
export function stage(board, under, panel) {
  return html("div", { class: "stage" },
    board.element,
    html("div", { class: "panel" }, ...panel),
    html("div", { class: "under" }, ...under));
}
