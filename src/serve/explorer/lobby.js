// The page on which the user chooses what to practise.

import { address, navigate } from "./address.js";
import { getPosition } from "./api.js";
import { actions, button, fill, form, html, link, options } from "./dom.js";
import { START } from "./fen.js";
import { addressOfMissed, forgetMissed, missedLines } from "./missed.js";
import { PLAIN_TEXT } from "./paste.js";
import { describeRecord, recordOf, records } from "./progress.js";
import { drawCollection } from "./puzzles.js";
import { isMaterial, spellMaterial } from "./tables.js";
import { compact, counted } from "./words.js";

/** @typedef {import("./api.js").Move} Move */

/** So many missed lines and records of endgames are listed. */
const LISTED = 5;
/** A longer name keeps its first two moves, and its last two. */
const NAME_WORDS = 5;

/** @type {(before: string, move: Move) => Node} */
function drawOpening(before, { uci, san, proof }) {
  const line = `${before} ${uci}`.trim();
  const record = recordOf(line);
  return html("a", { href: address({ practice: true, line }) }, `${before ? "1..." : "1."}${san}`,
    proof !== null && html("small", {}, ` ${compact(proof)}`),
    record.moves > 0 && html("small", { title: describeRecord(record) }, ` ✓ ${record.right}/${record.moves}`));
}

function drawMissed() {
  const element = html("div", { class: "details missed" });
  const shorten = (/** @type {string[]} */ words) => (words.length > NAME_WORDS ? [...words.slice(0, 2), "…", ...words.slice(-2)] : words).join(" ");
  const draw = (lines = missedLines()) => fill(element, ...(lines.length === 0 ? [] : [
    html("h3", {}, `${counted(lines.length, "line")} to repeat${lines.length > LISTED ? `; the ${LISTED} oldest are` : ""}`),
    actions(...lines.slice(0, LISTED).map((line) => link(shorten(line.name.split(" ")), addressOfMissed(line))), button("Forget them", () => {
      forgetMissed();
      draw();
    })),
  ]));
  draw();
  return element;
}

/** @type {(replies: Move[], firstMoves: Move[]) => Node} */
function drawRepertoire(replies, firstMoves) {
  const proved = (/** @type {Move[]} */ moves) => moves.filter((move) => move.result === "loss" && (move.proof !== null || move.by_book)).toReversed();
  const open = replies.filter((move) => move.result === "unknown" && move.book_size !== null);
  const groups = /** @type {const} */ ([
    ["As White, against one reply to 1.e3", "e2e3", proved(replies)],
    ["The book’s lines, which are not proved", "e2e3", open],
    ["As Black, against a lost first move", "", proved(firstMoves)],
  ]).filter(([, , moves]) => moves.length > 0);
  const note = groups.length === 0 ? "The server has no proofs of openings under its rules."
    : "Play a proved win or the book’s line against varied defences. Lines that you get wrong come back. The figures count the positions of each proof, and your right moves.";
  return html("section", { class: "card" }, html("h2", {}, "The repertoire"), html("p", { class: "note" }, note),
    groups.some(([, before]) => before) && actions(link("Practise 1.e3", address({ practice: true, line: "e2e3" }), "primary"), link("Browse 1.e3", address({ moves: "e3" }))),
    drawMissed(),
    ...groups.flatMap(([heading, before, moves]) => [html("h3", {}, heading), actions(...moves.map((move) => drawOpening(before, move)))]));
}

/** @type {(root: HTMLElement, page: AbortSignal) => Promise<void>} */
export async function lobby(root, page) {
  const [replies, firstMoves] = await Promise.all(["e2e3", ""].map(async (moves) => (await getPosition({ fen: START, moves }, page)).moves));
  const endgames = records().filter(({ topic }) => isMaterial(topic)).slice(-LISTED).reverse();
  fill(root, html("article", {},
    html("h1", {}, "Practice"),
    html("div", { class: "columns" },
      drawRepertoire(replies, firstMoves),
      html("section", { class: "card" }, html("h2", {}, "Endgames"),
        html("p", { class: "note" }, "Win a position from the tables against the longest defence. The harder it is, the fewer moves keep the win. White has the men before the v."),
        drawEndgameForm(""),
        ...endgames.map((record) => html("p", { class: "note record" }, `${record.topic}: ${describeRecord(record)}.`))),
      drawCollection(page))));
}

/** @param {string} material Without one, the user names it. */
export function drawEndgameForm(material) {
  const men = html("input", { value: material, placeholder: "Any, or such as KRvN", ...PLAIN_TEXT });
  const side = html("select", {}, ...options([["", "Either"], ["white", "White"], ["black", "Black"]]));
  const level = html("select", {}, ...options([["easy", "Easy"], ["medium", "Medium"], ["hard", "Hard"]]));
  level.value = "medium";
  men.addEventListener("input", () => {
    const name = spellMaterial(men.value);
    men.setCustomValidity(!name || isMaterial(name) ? "" : "Write White’s men, a v, then Black’s, such as KRvN.");
  });
  return form(() => navigate(address({ practice: true, material: spellMaterial(men.value), side: side.value, level: level.value })),
    !material && html("label", { class: "wide" }, "Men", men),
    html("label", {}, "Side", side),
    html("label", {}, "Difficulty", level),
    actions(button(material ? "Practise this endgame" : "Practise an endgame", () => {}, { type: "submit", class: "primary" })));
}
