// Draws the moves of a tree, and single lines.

import { button, fill, html } from "./dom.js";
import { markOf, numberOf, spell } from "./tree.js";

/** @typedef {import("./tree.js").Step} Step */
/** @typedef {import("./api.js").LineMove} LineMove */

/** @type {Record<string, string>} */
const TONES = { "!": "good", "!!": "good", "?!": "dubious", "?": "mistake", "??": "blunder" };

/** @type {(step: Step) => string} The class that colours a move by its mark. */
export const toneOf = (step) => TONES[markOf(step)] ?? "";

/**
 * The moves of a line from a position. Pressing one plays the line that far.
 * @param {string} fen
 * @param {LineMove[]} line
 * @param {(moves: LineMove[]) => unknown} [play] Without it the moves are only text.
 */
export function drawLine(fen, line, play) {
  return line.map((move, i) => {
    const text = numberOf(line[i - 1]?.fen ?? fen, i === 0) + move.san;
    // Tab stops at the last move only, from which the arrow keys lead back.
    return play ? button(text, () => play(line.slice(0, i + 1)), { tabindex: i + 1 === line.length ? 0 : -1 }) : html("span", {}, text);
  });
}

export class Notation {
  element = html("div", { class: "line", role: "group", "aria-label": "Moves played" });
  #visit;

  /** @param {(step: Step) => unknown} [visit] Without it the moves are only text. */
  constructor(visit) {
    this.#visit = visit;
    if (!visit) this.element.tabIndex = 0;
  }

  /** @type {(start: Step, current: Step) => void} */
  draw(start, current) {
    const hadFocus = this.element.contains(document.activeElement);
    const comment = (/** @type {string} */ text) => (text ? [html("small", {}, text)] : []);
    // The arrow keys walk the tree, so Tab stops at one move only.
    const tabStop = current.parent ? current : start.children[0];
    const open = [html("div", {}, ...comment(start.comment))];
    for (const word of spell(start)) {
      if (word === "(") open.unshift(open[0].appendChild(html("div", { class: "variation" })));
      else if (word === ")") open.shift();
      else {
        const { step, number } = word;
        const text = number + step.san + markOf(step);
        const attributes = { class: `${number.match(/\d\.$/) ? "first" : "second"} ${toneOf(step)}`, "aria-current": step === current };
        const visit = this.#visit;
        const move = visit ? button(text, () => visit(step), { ...attributes, tabindex: step === tabStop ? 0 : -1 }) : html("span", attributes, text);
        open[0].append(...comment(step.preface), move, ...comment(step.comment));
      }
    }
    fill(this.element, ...open[0].childNodes);
    const shown = this.element.querySelector("[aria-current]");
    if (!(shown instanceof HTMLElement)) return;
    // Unlike scrollIntoView, this leaves the page where it is.
    this.element.scrollTop = shown.offsetTop - (this.element.clientHeight - shown.offsetHeight) / 2;
    if (hadFocus) shown.focus({ preventScroll: true });
  }
}
