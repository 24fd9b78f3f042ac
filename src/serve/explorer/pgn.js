// Writes a tree as text: for the page's address, and as PGN.

import { START } from "./fen.js";
import { spell } from "./tree.js";

/** @typedef {import("./tree.js").Step} Step */
/** @typedef {Record<string, string>} Tags */

/** PGN wants these first, and in this order. */
const ROSTER = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];
const RESULTS = ["1-0", "0-1", "1/2-1/2"];

/** @type {(start: Step, isNumbered: boolean) => string} */
export function movetext(start, isNumbered) {
  const braced = (/** @type {string} */ text) => text && `{${text}}`;
  const words = [...spell(start)].flatMap((word) => {
    if (typeof word === "string") return word;
    const { preface, san, nags, comment, parent } = word.step;
    // Before a move that has become the main line, a comment would be read as the last move's.
    const [before, after] = parent?.children[0] === word.step ? ["", `${preface} ${comment}`.trim()] : [preface, comment];
    return [braced(before), isNumbered && word.number, san, ...nags.map((nag) => `$${nag}`), braced(after)];
  });
  return [braced(start.comment), ...words].filter(Boolean).join(" ");
}

/** @type {(start: Step, tags: Tags, rules: string) => string} Lichess knows only one Variant. */
export function pgnOf(start, tags, rules) {
  const position = start.fen === START ? {} : { SetUp: "1", FEN: start.fen };
  const all = { ...Object.fromEntries(ROSTER.map((name) => [name, ""])), ...tags, Variant: "Antichess", SourceVariant: rules === "fics" ? "Suicide" : "", ...position };
  const rows = Object.entries(all).filter(([name, value]) => value && /^\w+$/.test(name))
    .map(([name, value]) => `[${name} "${value.replace(/["\\]/g, "\\$&").replace(/\s/g, " ")}"]\n`);
  return `${rows.join("")}\n${`${movetext(start, true)} ${RESULTS.includes(tags.Result) ? tags.Result : "*"}`.trimStart()}`;
}

/** @type {(tags: Tags) => Record<string, string>} As parameters of the address. */
export const spellTags = ({ White = "", Black = "", ...others }) => ({ white: White, black: Black, tags: String(new URLSearchParams(Object.entries(others).filter(([, value]) => value))) });

/** @type {(query: URLSearchParams) => Tags} */
export const readTags = (query) => ({ ...Object.fromEntries(new URLSearchParams(query.get("tags") ?? "")), White: query.get("white") ?? "", Black: query.get("black") ?? "" });
