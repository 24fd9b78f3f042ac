// The list of the server's tables.

import { address, navigate, remember } from "./address.js";
import { Missing, getTables } from "./api.js";
import { fill, form, html, link } from "./dom.js";
import { MAX_MEN } from "./fen.js";
import { poll, showCommand, unlessMissing } from "./missing.js";
import { counted } from "./words.js";

/** @type {(text: string) => string} Such as KBNvK, for "kbn vs. k" or "K+B+N - K". */
export const spellMaterial = (text) => text.toUpperCase().replace(/VERSUS|VS\.?|[V\-–]/g, "v").replace(/[\s+,]/g, "");

export const isMaterial = (/** @type {string} */ name) => /^[KQRBNP]+v[KQRBNP]+$/.test(name);

/**
 * Whether a table has the men asked for: in all, or side by side if there is a v.
 * @type {(table: string, wanted: string) => boolean}
 */
function matches(table, wanted) {
  /** @type {(men: string, some: string) => boolean} */
  const has = (men, some) => [...some].every((man) => men.split(man).length >= some.split(man).length);
  const [white, black] = table.split("v");
  const [left, right] = wanted.split("v");
  if (right === undefined) return has(white + black, left);
  return (has(white, left) && has(black, right)) || (has(white, right) && has(black, left));
}

/** @type {import("./main.js").Page} */
export async function tables(root, query, page) {
  let all = await unlessMissing(root, "", async () => {
    const found = await getTables(page);
    return found.length > 0 ? found : Promise.reject(new Missing());
  }, page);
  const [list, count, rest] = [html("div"), html("p", { class: "note" }), html("div", { class: "missing card" })];
  const search = html("input", { type: "search", value: query.get("find") ?? "", placeholder: "Such as KRvN, or just NN", spellcheck: "false", input: draw });

  function draw() {
    const found = all.filter((table) => matches(table, spellMaterial(search.value)));
    const groups = [...Array(MAX_MEN + 1).keys()].map((men) => {
      const links = found.filter((table) => table.length === men + 1).map((material) => link(material, address({ material })));
      return links.length > 0 && html("section", {},
        html("h2", {}, `${men} men`, html("span", { class: "count" }, String(links.length))),
        html("div", { class: "tables" }, ...links));
    });
    fill(count, `${counted(all.length, "table")}. Each serves both colours.`);
    fill(list, ...groups, found.length === 0 && html("p", { class: "note" }, "No table here has those men."));
    remember(address({ tables: true, find: search.value }));
  }

  /** A whole material leads to its page, which says how to build it if need be. Some men lead into the list. */
  function open() {
    const material = spellMaterial(search.value);
    if (isMaterial(material)) navigate(address({ material }));
    else list.querySelector("a")?.focus();
  }

  async function watchFolder() {
    for (;;) {
      const known = String(all);
      all = await poll(() => getTables(page).then((now) => String(now) !== known && now), page);
      draw();
      await showCommand(rest, "", page);
    }
  }

  await showCommand(rest, "", page);
  if (page.aborted) return;
  draw();
  watchFolder();
  fill(root, html("article", {},
    html("h1", {}, "Endgames"),
    count,
    form(open, html("label", { class: "wide" }, "Find", search)), rest, list));
}
