// Draws the moves of a tree.

import { button, fill, html } from "./dom.js";
import { spell } from "./tree.js";

/** @typedef {import("./tree.js").Step} Step */

export class Notation {
  element = html("div", { class: "line", role: "group", "aria-label": "Moves played" });
  #visit;

  /** @param {(step: Step) => unknown} [visit] Without it the moves are only text. */
  constructor(visit) {
    this.#visit = visit;
    if (!visit) this.element.tabIndex = 0;
  }

  /**
   * @param {Step} start
   * @param {Step} current
   * @param {(step: Step) => string} markOf
   */
  draw(start, current, markOf = () => "") {
    const hadFocus = this.element.contains(document.activeElement);
    const comment = (/** @type {Step} */ step) => (step.comment ? [html("small", {}, step.comment)] : []);
    // The arrow keys walk the tree, so Tab stops at one move only.
    const tabStop = current.parent ? current : start.children[0];
    const open = [html("div", {}, ...comment(start))];
    for (const word of spell(start)) {
      if (word === "(") open.unshift(open[0].appendChild(html("div", { class: "variation" })));
      else if (word === ")") open.shift();
      else {
        const { step, number } = word;
        const [text, attributes] = [number + step.san + markOf(step), { "aria-current": step === current }];
        const visit = this.#visit;
        const move = visit ? button(text, () => visit(step), { ...attributes, tabindex: step === tabStop ? 0 : -1 }) : html("span", attributes, text);
        open[0].append(move, ...comment(step));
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
