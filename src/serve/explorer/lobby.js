// The page on which the user chooses what to practise.

import { address, navigate } from "./address.js";
import { getPosition } from "./api.js";
import { actions, button, fill, form, html, link, options } from "./dom.js";
import { START } from "./fen.js";
import { forgetMissed, missedLines } from "./missed.js";
import { PLAIN_TEXT } from "./paste.js";
import { isMaterial, spellMaterial } from "./tables.js";
import { compact, counted } from "./words.js";

/** @type {(root: HTMLElement, page: AbortSignal) => Promise<void>} */
export async function lobby(root, page) {
  const [asWhite, asBlack] = await Promise.all(["e2e3", ""].map(async (moves) => {
    const lost = (await getPosition({ fen: START, moves }, page)).moves.filter((move) => move.result === "loss" && move.proof !== null);
    return lost.toReversed().map(({ uci, san, proof }) =>
      html("a", { href: address({ practice: true, line: `${moves} ${uci}`.trim() }) }, `${moves ? "1..." : "1."}${san}`, html("small", {}, ` ${compact(proof ?? 0)}`)));
  }));
  const missed = html("div", { class: "details" });
  const drawMissed = (lines = missedLines()) => fill(missed, ...(lines.length === 0 ? [] : [
    html("h3", {}, `${counted(lines.length, "line")} to repeat`),
    actions(...lines.map(({ fen, moves, name }) => link(name, address({ practice: true, fen, line: moves }))), button("Forget them", () => {
      forgetMissed();
      drawMissed();
    })),
  ]));
  drawMissed();
  fill(root, html("article", {},
    html("h1", {}, "Practice"),
    html("div", { class: "columns" },
      html("section", { class: "card" }, html("h2", {}, "The repertoire"), ...(asWhite.length + asBlack.length === 0 ? [html("p", { class: "note" }, "The server has no proofs of openings under its rules.")] : [
        html("p", { class: "note" }, "Play a proved win against varied defences. Lines that you get wrong come back. The figures count the positions of each proof."),
        asWhite.length > 0 && actions(link("Practise 1.e3", address({ practice: true, line: "e2e3" }), "primary")),
        missed,
        asWhite.length > 0 && html("h3", {}, "As White, against one reply to 1.e3"), actions(...asWhite),
        asBlack.length > 0 && html("h3", {}, "As Black, against a lost first move"), actions(...asBlack),
      ])),
      html("section", { class: "card" }, html("h2", {}, "Endgames"),
        html("p", { class: "note" }, "Win a position from the tables against the longest defence. White has the men before the v."),
        drawEndgameForm("")))));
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
