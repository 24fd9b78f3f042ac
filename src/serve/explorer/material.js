// The page of one material: counts, distances, longest wins and zugzwangs.

import { keep } from "./address.js";
import { getQuietCounts, getStats } from "./api.js";
import { drawExample, drawMan } from "./board.js";
import { actions, busy, button, fill, html, messageOf } from "./dom.js";
import { drawEndgameForm } from "./lobby.js";
import { unlessMissing } from "./missing.js";
import { RESULTS, counted, outcome, plies } from "./words.js";
import { drawZugzwangs } from "./zugzwangs.js";

/** @typedef {import("./api.js").SideStats} SideStats */

const CURSED = ", cursed (a draw by the fifty-move rule)";

/** @type {import("./main.js").Page} */
export async function material(root, query, page) {
  const name = query.get("material") ?? "";
  const stats = await unlessMissing(root, name, () => getStats(name, page), page);
  const [white, black] = stats.material.split("v");
  const sides = /** @type {const} */ ([["White", stats.white], ["Black", stats.black]]);
  const longest = sides.flatMap(([side, counts]) => drawLongestWins(side, counts));
  const [zugzwangs, quiet] = [html("div", { class: "details" }), html("div")];
  document.title = `${stats.material} · antitb`;
  fill(root, html("article", {},
    html("h1", { class: "material" }, stats.material,
      html("span", {}, ...[...white + black.toLowerCase()].map(drawMan))),
    html("p", { class: "note" }, `${counted(stats.bytes, "byte")} on disk`),
    sides.some(([, side]) => side.longest_real_win) && drawEndgameForm(stats.material),
    html("div", { class: "columns" }, ...sides.map(([side, counts]) => drawSide(side, counts))),
    html("h2", {}, "With no capture at hand"),
    html("p", { class: "note" }, "A capture must be made, and often decides the game at once. The other positions say who really wins this ending."),
    quiet,
    html("h2", {}, "Longest wins"),
    html("p", { class: "note" }, longest.length > 0 ? "DTZ counts the plies to the next capture, pawn move or end of the game, and DTW those to the end." : "The side to move never wins."),
    html("div", { class: "examples" }, ...longest),
    html("h2", {}, "Mutual zugzwangs", html("span", { class: "count" }, stats.zugzwangs.toLocaleString("en"))),
    zugzwangs));
  drawQuietCounts(quiet, stats.material, page);
  await drawZugzwangs(zugzwangs, stats, page);
}

/** @type {(element: HTMLElement, name: string, page: AbortSignal) => Promise<void>} The browser keeps them, so that Back finds the page as it was. */
async function drawQuietCounts(element, name, page) {
  fill(element, html("p", { role: "status" }, busy("Counting them")));
  try {
    const [white, black] = history.state?.quiet ?? await getQuietCounts(name, page);
    keep({ quiet: [white, black] });
    fill(element, html("div", { class: "columns quiet" }, drawSide("White", { counts: white, distances: [] }), drawSide("Black", { counts: black, distances: [] })));
  } catch (error) {
    fill(element, html("p", { class: "note" }, messageOf(error)), actions(button("Count again", () => drawQuietCounts(element, name, page))));
  }
}

/** @type {(side: string, stats: SideStats) => Node[]} */
function drawLongestWins(side, { longest_win: longest, longest_real_win: real, deepest_win: deepest }) {
  const drawn = [];
  if (real) {
    const caption = `${side} to move: DTZ ${real.dtz}`;
    drawn.push(real.fen ? drawExample(real.fen, caption) : html("p", {}, caption));
  }
  if (longest?.cursed) {
    drawn.push(drawExample(longest.fen, `${side} to move: DTZ ${longest.dtz}${CURSED}`));
  }
  if (deepest) {
    const caveat = deepest.cursed === null ? ", which the fifty-move rule may draw" : deepest.cursed ? CURSED : "";
    drawn.push(drawExample(deepest.fen, `${side} to move: DTW ${deepest.dtw}${caveat}`));
  }
  return drawn;
}

/** @type {(side: import("./fen.js").Side, stats: Pick<SideStats, "counts" | "distances">) => Node} */
function drawSide(side, { counts, distances }) {
  const present = RESULTS.filter((result) => counts[result] > 0);
  const total = present.reduce((sum, result) => sum + counts[result], 0);
  const shares = present.map((result) => {
    const share = html("span", { class: result });
    share.style.flexGrow = String(counts[result]);
    return share;
  });
  const rows = present.map((result) => {
    const percent = (100 * counts[result]) / total;
    const share = percent < 0.1 ? "<0.1" : percent.toFixed(1);
    return html("li", { class: result }, outcome(result, side), html("small", {}, `${counts[result].toLocaleString("en")} · ${share}%`));
  });
  return html("section", { class: "card" },
    html("h2", {}, `${side} to move`, html("small", {}, counted(total, "position"))),
    html("div", { class: "shares" }, ...shares),
    html("ul", { class: "legend" }, ...rows),
    distances.length > 0 && drawPlot(distances));
}

/**
 * Wins rise and losses hang. The scale is logarithmic, because short distances outnumber long
 * ones a million to one.
 * @param {[number, number][]} distances
 */
function drawPlot(distances) {
  const longest = Math.max(...distances.map(([dtz]) => Math.abs(dtz)));
  const highest = Math.max(...distances.map(([, count]) => count));
  const slots = Math.max(longest, 12);
  const bars = distances.map(([dtz, count]) => {
    const tone = dtz > 100 ? "cursed-win" : dtz > 0 ? "win" : dtz < -100 ? "blessed-loss" : "loss";
    const bar = html("span", { class: tone, title: `${dtz > 0 ? "Won" : "Lost"} in ${plies(dtz)}: ${counted(count, "position")}` });
    bar.style.left = `${(100 * (Math.abs(dtz) - 1)) / slots}%`;
    bar.style.width = `${85 / slots}%`;
    bar.style.height = `${(50 * Math.log(2 * count)) / Math.log(2 * highest)}%`;
    bar.style[dtz > 0 ? "bottom" : "top"] = "50%";
    return bar;
  });
  const step = [2, 5, 10, 20, 50].find((candidate) => slots / candidate <= 8) ?? 100;
  const ticks = Array.from({ length: Math.floor(slots / step) }, (_, i) => {
    const tick = html("small", {}, String((i + 1) * step));
    tick.style.left = `${(100 * ((i + 1) * step - 0.575)) / slots}%`;
    return tick;
  });
  const caption = `Positions by plies to zeroing: wins above, losses below. The scale is logarithmic, up to ${highest.toLocaleString("en")}.`;
  return html("figure", {},
    html("div", { class: "plot", role: "img", "aria-label": `Distances of up to ${plies(longest)}` }, ...bars, ...ticks),
    html("figcaption", { class: "note" }, caption));
}
