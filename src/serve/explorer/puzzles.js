// The user's collection of puzzles. The browser keeps it.

import { address, navigate } from "./address.js";
import { readGame } from "./api.js";
import { Problem, actions, button, fill, html, link, paragraph } from "./dom.js";
import { KeptList } from "./store.js";
import { counted } from "./words.js";

/** @typedef {import("./api.js").Puzzle & {isSolved?: boolean}} Puzzle It counts as solved only without help. */

/** @type {KeptList<Puzzle>} */
const kept = new KeptList("antitb.puzzles", 2000);

/** @type {(puzzle: Puzzle) => string} */
export const addressOfPuzzle = ({ fen, moves, link: source }) => address({ puzzle: true, fen, link: source ?? "", moves });

/** @param {Puzzle[]} puzzles */
function collect(puzzles) {
  const known = new Map(kept.read().map((puzzle) => [puzzle.fen, puzzle]));
  for (const puzzle of puzzles) known.set(puzzle.fen, { ...known.get(puzzle.fen), ...puzzle });
  kept.write([...known.values()]);
  return known;
}

/** @type {(puzzles: Puzzle[]) => void} Adds them to the collection, and goes to the first that is not solved. */
export function solve(puzzles) {
  const known = collect(puzzles);
  navigate(addressOfPuzzle(puzzles.find(({ fen }) => !known.get(fen)?.isSolved) ?? puzzles[0]));
}

/** @type {(fen: string) => void} */
export const noteSolved = (fen) => kept.write(kept.read().map((puzzle) => (puzzle.fen === fen ? { ...puzzle, isSolved: true } : puzzle)));

/** @type {(fen: string) => Puzzle | undefined} The first after this one that is not solved, going round. */
export function puzzleAfter(fen) {
  const all = kept.read();
  const at = all.findIndex((puzzle) => puzzle.fen === fen);
  return [...all.slice(at + 1), ...all.slice(0, Math.max(at, 0))].find((puzzle) => !puzzle.isSolved);
}

export function describeCollection(all = kept.read()) {
  return all.length > 0 && `${all.filter((puzzle) => puzzle.isSolved).length} of ${counted(all.length, "puzzle")} solved without help.`;
}

/** @param {AbortSignal} page */
export function drawCollection(page) {
  const [state, problem] = [html("div", { class: "details" }), new Problem()];
  const draw = (next = puzzleAfter(""), tally = describeCollection()) => fill(state, ...(!tally ? [] : [
    html("p", {}, tally),
    actions(next !== undefined && link("Next puzzle", addressOfPuzzle(next), "primary"), button("Forget the puzzles", () => {
      kept.write([]);
      draw();
    })),
  ]));
  const load = async () => {
    const { puzzles, problem: fault } = await readGame(picker.files?.[0] ?? "", {}, page);
    if (puzzles.length === 0) throw new Error("this file has no puzzle; antitb review --puzzles makes them from games");
    if (!fault) return solve(puzzles);
    collect(puzzles);
    draw();
    throw new Error(`${counted(puzzles.length, "puzzle")} could be taken, but ${fault}`);
  };
  /** @type {HTMLInputElement} */
  const picker = html("input", { type: "file", change: () => load().catch((error) => problem.show(error)) });
  draw();
  return html("section", { class: "card" }, html("h2", {}, "Puzzles from your games"),
    html("div", { class: "note" }, paragraph("Each is a win that was missed, where only one move wins. The review of a game offers its own, and `antitb review games.pgn --puzzles puzzles.pgn` finds those of many.")),
    state, html("label", {}, "File of puzzles", picker), problem.element);
}
