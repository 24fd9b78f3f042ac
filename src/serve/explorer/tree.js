// A game with its variations.

import { clockOf, moveNumberOf, turnOf, withClock } from "./fen.js";

/**
 * @typedef {object} Step A position, and the move that led to it.
 * @property {string} fen Its clock takes no account of one that the user has set later than the start.
 * @property {string} uci
 * @property {string} san
 * @property {number[]} nags
 * @property {string} preface A comment that stands before the move.
 * @property {string} comment
 * @property {Step | null} parent
 * @property {Step[]} children The main line first.
 */

/** @typedef {{step: Step, number: string} | "(" | ")"} Word */

/** A clock that is set in the middle of a game is kept as a comment, and so stays in the address and the PGN. */
const SET_CLOCK = /clock set to (\d+)/;

/** The first NAGs, from 1 on. A move has at most one of them. */
const MARKS = ["!", "?", "!!", "??", "!?", "?!"];

/** @type {(fen: string) => Step} */
export const plant = (fen) => ({ fen, uci: "", san: "", nags: [], preface: "", comment: "", parent: null, children: [] });

/** @type {(parent: Step, move: {fen: string, uci: string, san: string}) => Step} A new move becomes the last variation. */
export function grow(parent, { fen, uci, san }) {
  const known = parent.children.find((child) => child.uci === uci);
  return known ?? parent.children[parent.children.push({ ...plant(fen), uci, san, parent }) - 1];
}

/** @type {(from: Step, line: import("./api.js").LineMove[]) => Step} Gives the step at the line's end. */
export const extend = (from, line) => line.reduce(grow, from);

/** @type {(step: Step) => string} */
export const markOf = (step) => step.nags.map((nag) => MARKS[nag - 1]).find(Boolean) ?? "";

/** @type {(step: Step, mark: string) => void} */
export function setMark(step, mark) {
  step.nags = [MARKS.indexOf(mark) + 1, ...step.nags.filter((nag) => !MARKS[nag - 1])].filter(Boolean);
}

/** @type {(comment: string) => string} Commands such as [%clk …] are for programs. */
const readable = (comment) => comment.replace(/\[%[^\]]*\]|\}/g, "").replace(/\s+/g, " ").trim();

/**
 * Makes a tree of a game that the server has read, or adds it to one. Gives a step for each node.
 * @type {(game: import("./api.js").ReadGame, start?: Step) => Step[]}
 */
export function graft({ nodes }, start) {
  /** @type {Step[]} */
  const steps = [];
  for (const [index, node] of nodes.entries()) {
    if (!node) continue;
    steps[index] = index === 0 ? start ?? plant(node.fen) : grow(steps[node.parent], node);
    steps[index].preface ||= readable(node.preface);
    steps[index].comment ||= readable(node.comment);
    if (steps[index].nags.length === 0) steps[index].nags = node.nags;
  }
  return steps.filter(Boolean);
}

/** @type {(step: Step, isFirst?: (step: Step) => boolean) => Step[]} From the start, or from the latest step that `isFirst`. */
export function pathTo(step, isFirst = () => false) {
  const path = [step];
  for (let at = step; at.parent && !isFirst(at); at = at.parent) path.push(at.parent);
  return path.reverse();
}

/** @type {(step: Step) => Step} */
export function endOf(step) {
  let end = step;
  while (end.children.length > 0) [end] = end.children;
  return end;
}

/** @type {(step: Step) => Step[]} The steps that decide the verdict on one. */
export const historyOf = (step) => pathTo(step, (at) => SET_CLOCK.test(at.comment));

/** @type {(step: Step) => import("./api.js").Game} */
export function gameTo(step) {
  const [first, ...played] = historyOf(step);
  const clock = first.comment.match(SET_CLOCK)?.[1];
  return { fen: clock ? withClock(first.fen, clock) : first.fen, moves: played.map((move) => move.uci).join(" ") };
}

/** @type {(step: Step) => Step[]} From the position after the last capture or pawn move. */
export const quietRunTo = (step) => pathTo(step, (at) => clockOf(at.fen) === 0);

/** @type {(step: Step, clock: number) => void} It cannot be less than the quiet plies that were just played. */
export function setClock(step, clock) {
  const [first, ...played] = quietRunTo(step);
  const before = Math.max(clock - played.length, 0);
  const comment = first.comment.replace(SET_CLOCK, "");
  if (!first.parent) first.fen = withClock(first.fen, String(before));
  first.comment = (first.parent && before > 0 ? `clock set to ${before} ${comment}` : comment).trim();
}

/** @type {(step: Step) => void} */
export function makeMainLine(step) {
  for (const at of pathTo(step)) at.parent?.children.sort((a, b) => Number(b === at) - Number(a === at));
}

/** @type {(step: Step) => void} */
export function prune(step) {
  step.parent?.children.splice(step.parent.children.indexOf(step), 1);
}

/** @type {(before: string, isFirst: boolean) => string} Black's move has a number only after a break. */
export const numberOf = (before, isFirst) => (turnOf(before) === "White" ? `${moveNumberOf(before)}.` : isFirst ? `${moveNumberOf(before)}...` : "");

/** @type {(step: Step) => string} */
export const nameOf = (step) => numberOf(step.parent?.fen ?? step.fen, true) + step.san;

/**
 * The moves below a step, in the order of PGN.
 * @param {Step} from
 * @returns {Generator<Word>}
 */
export function* spell(from, isBroken = true) {
  for (let step = from; step.children.length > 0; [step] = step.children) {
    const [main, ...others] = step.children;
    yield { step: main, number: numberOf(step.fen, isBroken || main.preface !== "") };
    for (const other of others) {
      yield* ["(", { step: other, number: numberOf(step.fen, true) }];
      yield* spell(other, other.comment !== "");
      yield ")";
    }
    isBroken = others.length > 0 || main.comment !== "";
  }
}

/** @type {(start: Step) => Step[]} The start, and then in the order of PGN. */
export const stepsOf = (start) => [start, ...[...spell(start)].flatMap((word) => (typeof word === "string" ? [] : word.step))];
