// The result for each square on which one man could stand.

import { drawMan } from "./board.js";
import { button, html } from "./dom.js";
import { clockOf, menOf, sideOf, turnOf } from "./fen.js";
import { RESULTS, counted, describeDistances, manName, opposite, outcome, roleName } from "./words.js";

/**
 * The marks for the board and their legend, coloured for the side that owns the man.
 * @param {import("./api.js").Position} position
 * @param {string} chosen The man's square.
 * @param {import("./api.js").Placement[]} placements
 */
export function drawMap(position, chosen, placements) {
  const { fen } = position;
  const man = menOf(fen).get(chosen) ?? "K";
  const owner = sideOf(man);
  const marks = new Map(placements.map(({ square, ...fresh }) => {
    // Where the man stands, the game so far counts.
    const { result, dtz, dtw } = square === chosen && position.result !== fresh.result ? { result: position.result, dtz: null, dtw: null } : fresh;
    const tone = owner === turnOf(fen) ? result : opposite(result);
    const title = outcome(tone, owner) + describeDistances({ dtz, dtw });
    return [square, { tone, title, text: tone === "unknown" ? "?" : dtz ? String(Math.abs(dtz)) : "" }];
  }));
  const entries = [...RESULTS, /** @type {const} */ ("unknown")].map((tone) => {
    const count = [...marks.values()].filter((mark) => mark.tone === tone).length;
    return count > 0 && html("li", { class: tone }, outcome(tone, owner), html("small", {}, counted(count, "square")));
  });
  const caption = `If a new game began with the ${roleName(man)} on another square, ${turnOf(fen)} to move and the clock at ${clockOf(fen)}. `
    + "Each number is the plies to the next capture, pawn move or end of the game (DTZ).";
  return { marks, legend: html("div", {}, html("p", { class: "note" }, caption), html("ul", { class: "legend" }, ...entries)) };
}

/**
 * @param {string} fen
 * @param {string} chosen
 * @param {(square: string) => unknown} choose
 */
export function drawManPicker(fen, chosen, choose) {
  const choices = [...menOf(fen)].map(([square, man]) => {
    const name = `Map the ${manName(man)} on ${square}`;
    const attributes = { title: name, "aria-label": name, "aria-pressed": String(square === chosen) };
    return button(drawMan(man), () => choose(square === chosen ? "" : square), attributes);
  });
  return html("div", { class: "picker" }, html("span", {}, "What if it stood elsewhere?"), ...choices);
}
