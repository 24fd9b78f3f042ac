// The list of moves, grouped by outcome.

import { button, html } from "./dom.js";
import { CLOCK_LIMIT, counted, plies } from "./words.js";

/** @typedef {import("./api.js").Move} Move */

const HEADINGS = {
  win: "Winning",
  "cursed-win": "Winning but for the fifty-move rule",
  draw: "Drawing",
  "blessed-loss": "Losing but for the fifty-move rule",
  partial: "Proved against some replies",
  loss: "Losing",
  unknown: "Unknown",
};

const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** @type {(move: Move) => [short: string, long: string]} */
function distance({ dtz, proof, last, zeroing, capture }) {
  if (last) return ["end", "Ends the game"];
  if (proof !== null) return [compact.format(proof), `A proof of ${counted(proof, "position")}`];
  if (!dtz) return ["", ""];
  if (Math.abs(dtz) > CLOCK_LIMIT) return [String(Math.abs(dtz)), "The fifty-move rule strikes on the way"];
  if (zeroing) return ["1", `A ${capture ? "capture" : "pawn move"}, which resets the clock`];
  return [String(Math.abs(dtz)), `${plies(dtz)} to the next capture, pawn move or end of the game`];
}

/**
 * @param {Move[]} moves
 * @param {(move: Move) => unknown} play
 * @param {(uci: string) => unknown} point Told which move the user is looking at.
 */
export function drawMoves(moves, play, point) {
  const drawMove = (/** @type {Move} */ move) => {
    const [short, title] = distance(move);
    const [enter, leave] = [() => point(move.uci), () => point("")];
    const attributes = { title, mouseenter: enter, focus: enter, mouseleave: leave, blur: leave };
    const chip = button(html("b", {}, move.san), () => play(move), attributes);
    chip.append(html("small", {}, short));
    return chip;
  };
  return Object.entries(HEADINGS).map(([result, heading]) => {
    const group = moves.filter((move) => (move.result === "unknown" && move.proof !== null ? "partial" : move.result) === result);
    const unit = group.some((move) => move.proof !== null) ? "positions in the proof" : group.some((move) => move.dtz) && "plies to zeroing";
    return group.length > 0 && html("section", { class: `moves ${result}` },
      html("h2", {}, heading, html("span", { class: "count" }, String(group.length)), unit && html("small", {}, unit)),
      html("div", {}, ...group.map(drawMove)));
  });
}
