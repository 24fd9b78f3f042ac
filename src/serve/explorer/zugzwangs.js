// A table's mutual zugzwangs, a page at a time.

import { keep } from "./address.js";
import { getZugzwangs } from "./api.js";
import { drawExample } from "./board.js";
import { actions, busy, button, fill, html, messageOf } from "./dom.js";
import { describeDistances, outcome } from "./words.js";

/** @type {(zugzwang: import("./api.js").Zugzwang) => Node} */
function drawZugzwang({ fen, white, black }) {
  const sides = /** @type {const} */ ([["White", white], ["Black", black]]);
  return drawExample(fen, ...sides.map(([side, value]) => `${side} to move: ${outcome(value.result, side)}${describeDistances(value)}`));
}

/** @type {(element: HTMLElement, stats: import("./api.js").Stats, page: AbortSignal) => Promise<void>} */
export async function drawZugzwangs(element, { material, zugzwangs: count, zugzwang_examples: examples }, page) {
  if (count === 0) return fill(element, html("p", { class: "note" }, "There is no position in which each side would rather pass."));
  const [list, footer] = [html("div", { class: "examples zugzwangs" }), html("div")];
  fill(element, html("p", { class: "note" }, "Neither side has a capture, and each would rather pass. The count includes mirror images, and the list leaves them out."), list, footer);

  /** @type {import("./api.js").Zugzwang[]} The browser keeps them, so that Back finds the page as it was. */
  const shown = [];
  /** @type {(found: {zugzwangs: typeof shown, has_more: boolean}) => void} */
  function add({ zugzwangs, has_more: hasMore }) {
    shown.push(...zugzwangs);
    list.append(...zugzwangs.map(drawZugzwang));
    fill(footer, hasMore ? actions(button("More zugzwangs", more)) : html("p", { class: "note" }, `That is all ${shown.length}.`));
    keep({ listed: { zugzwangs: shown, has_more: hasMore } });
  }

  async function more() {
    fill(footer, html("p", { role: "status" }, busy("Searching the table")));
    try {
      const found = await getZugzwangs(material, shown.length, page);
      if (shown.length === 0) fill(list);
      add(found);
    } catch (error) {
      if (shown.length === 0) fill(list, ...examples.map((fen, i) => drawExample(fen, `Example ${i + 1}`)));
      fill(footer, html("p", { class: "problem" }, messageOf(error)), actions(button("Try again", more)));
    }
  }

  return history.state?.listed ? add(history.state.listed) : void more();
}
