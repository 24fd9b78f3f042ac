// The list of the server's tables.

import { getTables } from "./api.js";
import { address, fill, html, navigate, verdict } from "./dom.js";
import { counted } from "./words.js";

/**
 * Whether a table has the men asked for: in all, or side by side if the text has a v.
 * @type {(table: string, text: string) => boolean}
 */
function matches(table, text) {
  /** @type {(men: string, wanted: string) => boolean} */
  const has = (men, wanted) => [...wanted].every((man) => men.split(man).length >= wanted.split(man).length);
  const [white, black] = table.split("v");
  const [left, right] = text.toUpperCase().replace(/\s/g, "").split("V");
  if (right === undefined) return has(white + black, left);
  return (has(white, left) && has(black, right)) || (has(white, right) && has(black, left));
}

/** @type {import("./main.js").Page} */
export async function tables(root, _query, page) {
  const all = await getTables(page);
  if (all.length === 0) {
    const command = html("code", {}, "antitb generate --men 4");
    fill(root, verdict("unknown", "No tables yet", "Build some in the server’s folder of tables, then reload this page:", command));
    return;
  }
  const list = html("div");
  const search = html("input", { type: "search", placeholder: "Such as KRvN, or just NN", spellcheck: "false", input: draw });

  function draw() {
    const found = all.filter((table) => matches(table, search.value));
    const groups = [2, 3, 4, 5, 6].map((men) => {
      const links = found.filter((table) => table.length === men + 1).map((material) => html("a", { href: address({ material }) }, material));
      return links.length > 0 && html("section", {},
        html("h2", {}, `${men} men`, html("span", { class: "count" }, String(links.length))),
        html("div", { class: "tables" }, ...links));
    });
    fill(list, ...groups, found.length === 0 && html("p", { class: "note" }, "No table here has those men."));
  }

  const form = html("form", { class: "fields" }, html("label", { class: "wide" }, "Find", search));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    navigate(address({ material: search.value }));
  });
  draw();
  fill(root, html("article", {},
    html("h1", {}, "Endgames"),
    html("p", { class: "note" }, `${counted(all.length, "table")}. Each serves both colours.`),
    form, list));
}
