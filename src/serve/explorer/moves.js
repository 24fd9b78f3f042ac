// The list of moves, grouped by outcome.

import { button, fill, html } from "./dom.js";
import { CLOCK_LIMIT, RESULTS, compact, counted, percent, plies } from "./words.js";

/** @typedef {import("./api.js").Move & {points?: number}} Move A search adds the points that it expects for the mover. */

const HEADINGS = {
  win: "Winning",
  "cursed-win": "Winning but for the fifty-move rule",
  draw: "Drawing",
  "blessed-loss": "Losing but for the fifty-move rule",
  partial: "Proved against some replies",
  book: "In the book, not proved",
  unknown: "Not proved",
  published: "Published as losing, not proved here",
  loss: "Losing",
};

/** @type {(move: Move) => string} */
function groupOf({ result, proof, published, book_move: isBookMove, book_size: bookSize }) {
  if (result !== "unknown") return result;
  if (isBookMove && proof === null) return "book";
  if (published === "loss") return "published";
  return proof !== null ? "partial" : bookSize !== null ? "book" : "unknown";
}

/** @type {(move: Move) => [short: string, long: string, unit?: string]} */
function measure({ result, dtz, dtw, proof, published_size: size, points, last, zeroing, capture, by_book: byBook }) {
  if (last) return ["end", "Ends the game"];
  if (byBook) return ["book", "A proved line of the book"];
  if (size !== null) return [`~${compact(size)}`, `Watkins’s proof has about ${counted(size, "node")}`, "nodes of the published proof"];
  if (proof !== null) return [compact(proof), `A proof of ${counted(proof, "position")}`, "positions in the proof"];
  if (result === "unknown") return points === undefined ? ["", ""] : [`~${percent(points)}`, "An estimate of the mover’s points", "estimated points"];
  if (!dtz) return ["", ""];
  if (result === "draw") return ["rep.", "Drawn by repetition"];
  const [short, unit] = dtw ? [`${Math.abs(dtz)} · ${Math.abs(dtw)}`, "DTZ · DTW"] : [String(Math.abs(dtz)), "DTZ"];
  const depth = dtw ? `, and ${plies(dtw)} to the end` : "";
  if (Math.abs(dtz) > CLOCK_LIMIT) return [short, "The fifty-move rule strikes on the way", unit];
  if (zeroing) return [short, `A ${capture ? "capture" : "pawn move"}, which resets the clock${depth}`, unit];
  return [short, `${plies(dtz)} to the next capture, pawn move or end of the game${depth}`, unit];
}

/**
 * A move that loses, or spoils a win, gets a row with room for its refutation.
 * @param {{result: import("./api.js").Result, moves: Move[]}} position
 * @param {(move: Move) => unknown} play
 * @param {(uci: string) => unknown} point Told which move the user is looking at.
 */
export function drawMoves({ result, moves }, play, point) {
  const drawMove = (/** @type {Move} */ move) => {
    const [short, title] = measure(move);
    const [enter, leave] = [() => point(move.uci), () => point("")];
    const attributes = { title, "data-uci": move.uci, mouseenter: enter, focus: enter, mouseleave: leave, blur: leave };
    const chip = button(html("b", {}, move.san), () => play(move), attributes);
    chip.append(html("small", {}, short));
    return chip;
  };
  return Object.entries(HEADINGS).map(([name, heading]) => {
    const group = moves.filter((move) => groupOf(move) === name);
    const unit = group.map((move) => measure(move)[2]).find(Boolean);
    const fails = name === "loss" || (result === "win" && RESULTS.indexOf(group[0]?.result) > 0);
    const drawRow = (/** @type {Move} */ move) => [drawMove(move), fails && html("div", { class: "played-out", "data-after": move.uci })];
    return group.length > 0 && html("section", { class: `moves ${name}` },
      html("h2", {}, heading, html("span", { class: "count" }, String(group.length)), unit ? html("small", {}, unit) : null),
      html("div", { class: fails ? "refuted" : "" }, ...group.flatMap(drawRow)));
  });
}

/**
 * Renews the figures of moves that are drawn, which stay where the user is aiming at them.
 * @type {(list: Element, moves: Move[]) => void}
 */
export function updateMoves(list, moves) {
  for (const move of moves) {
    const figure = list.querySelector(`:is(.unknown, .book) [data-uci=${move.uci}] small`);
    if (figure) fill(figure, move.result === "unknown" ? measure(move)[0] : move.result);
  }
}
