// What exploring and practice share: a line of moves, and playing them on the board.

import { button, html } from "./dom.js";
import { menOf, moveNumberOf, repetitionKey, turnOf } from "./fen.js";

/** @typedef {import("./api.js").Move} Move */
/** @typedef {{fen: string, uci?: string, san?: string}} Step A position, and the move that led to it. */

/**
 * Shows a position on which `moves` can be played.
 * @param {import("./board.js").Board} board
 * @param {Step} step
 * @param {Move[]} moves
 * @param {(move: Move) => unknown} play
 */
export function offerMoves(board, { fen, uci }, moves, play) {
  const starting = (/** @type {string} */ prefix) => moves.filter((move) => move.uci.startsWith(prefix));
  board.onMove = (from, to) => {
    const choices = starting(from + to);
    if (choices.length === 1) return play(choices[0]);
    const men = [...(turnOf(fen) === "White" ? "KQRBN" : "kqrbn")];
    return board.offer(men, (man) => play(starting(from + to + man.toLowerCase())[0]));
  };
  board.show({
    men: menOf(fen),
    last: uci,
    targets: (from) => starting(from).map((move) => move.uci.slice(2, 4)),
    forced: moves.filter((move) => move.capture).map((move) => move.uci.slice(0, 2)),
  });
}

/** @param {Step[]} steps Whether the last position has arisen three times. */
export function isThreefold(steps) {
  const keys = steps.map((step) => repetitionKey(step.fen));
  return keys.filter((key) => key === keys.at(-1)).length >= 3;
}

/**
 * The moves played, numbered.
 * @param {Step[]} steps
 * @param {number} current
 * @param {(index: number) => unknown} [visit]
 */
export function drawLine(steps, current, visit) {
  const moves = steps.slice(1).map(({ san }, i) => {
    const before = steps[i].fen;
    const dots = turnOf(before) === "White" ? "." : i === 0 && "…";
    const text = `${dots ? moveNumberOf(before) + dots : ""}${san}`;
    const attributes = { "aria-current": i + 1 === current };
    return visit ? button(text, () => visit(i + 1), attributes) : html("span", attributes, text);
  });
  return html("div", { class: "line", role: "group", "aria-label": "Moves played" }, ...moves);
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
