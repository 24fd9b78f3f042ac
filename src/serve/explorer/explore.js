// The analysis board: a tree of moves, and the verdict on one of its positions.

import { address, branchOff, navigate, ownAddress, remember } from "./address.js";
import { getMap, getPosition, latestOnly, readGame } from "./api.js";
import { Board } from "./board.js";
import { actions, bindKeys, button, fill, html, isField, link } from "./dom.js";
import { MAX_MEN, START, clockOf, menOf } from "./fen.js";
import { Judgement } from "./judgement.js";
import { drawManPicker, drawMap } from "./map.js";
import { poll, whenBuilt } from "./missing.js";
import { Notation } from "./notation.js";
import { TextBox } from "./paste.js";
import { movetext, pgnOf, readTags, spellTags } from "./pgn.js";
import { offerMoves, readAddress, stage } from "./play.js";
import { practiceLink } from "./practice.js";
import { solve } from "./puzzles.js";
import { GameReview } from "./review.js";
import { endOf, extend, gameTo, graft, grow, makeMainLine, pathTo, plant, prune, quietRunTo, setClock, stepsOf } from "./tree.js";

/** @typedef {import("./api.js").Position} Position */
/** @typedef {import("./tree.js").Step} Step */

/** A pasted line of so many plies, with no variation, is taken for a game and reviewed. */
const GAME_PLIES = 10;

/** It holds from page to page. */
let wantsAnalysis = true;

/** @type {import("./main.js").Page} */
export async function explore(root, query, page) {
  const [board, judgement, notation] = [new Board(), new Judgement(), new Notation(visit)];
  const [request, reading] = [latestOnly(page), latestOnly(page)];
  const review = new GameReview(visit, () => drawTree(false), page);
  const [fenBox, pgnBox] = [new TextBox("FEN", load), new TextBox("PGN", load)];
  const clockBox = html("input", { name: "clock", type: "number", max: 9999, title: "Plies since the last capture or pawn move" });
  const [names, edits, tools] = [html("h2"), actions(), html("div", { class: "details tools" })];

  let start = plant(START);
  let current = start;
  let tags = readTags(query);
  let clock = "";
  let mapped = "";
  let [canSearch, rules] = [false, ""];
  /** Until then no key may overwrite an address that wants correcting. */
  let hasGame = false;
  /** Settles once there is a best move to play, if there will be one. */
  let answered = Promise.resolve();
  /** Keys and buttons take effect in turn, so that none is lost while an answer is on its way. */
  let queue = Promise.resolve();
  /** @type {(action: () => unknown) => () => void} */
  const inTurn = (action) => () => {
    queue = queue.then(async () => {
      if (hasGame && !page.aborted) await action();
    });
  };

  /**
   * The board and the tree follow at once, and the verdict when the server has answered.
   * @param {Step} step
   * @param {string} square That of the man to map.
   */
  function visit(step, square = "") {
    const [isByUser, isNext, isShown] = [hasGame, step.parent === current, hasGame && step === current && square === mapped];
    // Not when the answer comes, since the user may be typing again by then.
    if (isByUser && step.fen !== current.fen) fenBox.revert();
    [current, mapped, hasGame] = [step, menOf(step.fen).has(square) ? square : "", true];
    // The page would jump if it were shorter for a moment.
    root.style.minHeight = `${root.offsetHeight}px`;
    if (!isShown) {
      board.onPress = () => false;
      offerMoves(board, step);
    }
    if (isNext) board.slide(step.uci);
    judgement.wait();
    // The tools are out of date, but what is below them should stay put.
    tools.style.minHeight = `${tools.offsetHeight}px`;
    fill(tools);
    drawTree(isByUser);
    answered = ask(request());
  }

  function rememberAll() {
    const isHome = start.fen === START && !query.has("fen");
    const [moves, at] = [movetext(start, false), String(stepsOf(start).indexOf(current))];
    remember(address({ fen: !isHome && start.fen, map: mapped, flip: board.isFlipped, moves, at: moves && at, ...spellTags(tags) }));
  }

  /** @param {AbortSignal} signal */
  async function ask(signal) {
    const game = gameTo(current);
    try {
      const position = await getPosition(game, signal);
      const hasTable = menOf(position.fen).size <= MAX_MEN && !/^v|v$/.test(position.material);
      const placements = mapped && hasTable ? await getMap(position.fen, mapped, signal) : null;
      if (position.rules !== rules) pgnBox.show(pgnOf(start, tags, position.rules), false);
      [canSearch, rules] = [position.can_search, position.rules];
      draw(position, hasTable, placements);
      judgement.show(position, game, signal);
      // Only what is below the screen may go at once, or else the page would scroll.
      root.style.minHeight = `${Math.max(innerHeight - root.getBoundingClientRect().top, 0)}px`;
      if (position.missing) whenBuilt(game, position.missing, signal).then(() => visit(current, mapped));
      else if (position.lacks_proof) poll(async () => !(await getPosition(game, signal)).lacks_proof, signal).then(() => visit(current, mapped));
      const heard = position.result === "unknown" && canSearch && wantsAnalysis && judgement.search(position, game, signal);
      if (!judgement.bestMove()) await heard;
    } catch (error) {
      if (!signal.aborted) judgement.fail("No answer", error, button("Retry", () => visit(current, mapped)));
    }
  }

  /** @type {(position: Position, hasTable: boolean, placements: import("./api.js").Placement[] | null) => void} */
  function draw(position, hasTable, placements) {
    const { fen, moves, material, result, why_no_search: whyNoSearch } = position;
    const map = placements && drawMap(position, mapped, placements);
    if (map) {
      board.show({ men: menOf(fen), marks: map.marks });
      board.onPress = (square) => {
        const placement = placements.find((candidate) => candidate.square === square);
        if (menOf(fen).has(square)) visit(current, square === mapped ? "" : square);
        else if (placement) replace(plant(placement.fen), square);
        return true;
      };
    } else offerMoves(board, current, moves, play);
    const toggle = () => {
      wantsAnalysis = !wantsAnalysis;
      visit(current);
    };
    fill(tools,
      actions(
        practiceLink(position, gameTo(current)),
        result === "unknown" && canSearch && button("Analyse", toggle, { "aria-pressed": String(wantsAnalysis) }),
        link("Set up", address({ setup: true, fen })),
        hasTable && link(`About ${material}`, address({ material })),
        button("Paste a game", () => pgnBox.focus())),
      whyNoSearch && (result === "unknown" || start.children.length > 0) && html("p", { class: "note" }, `There is no analysis or review. ${whyNoSearch}`),
      hasTable && drawManPicker(fen, mapped, (square) => visit(current, square)),
      map && map.legend);
    tools.style.minHeight = "";
    drawEdits();
    fenBox.show(fen, false);
    [clock, clockBox.min] = [String(clockOf(fen)), String(quietRunTo(current).length - 1)];
    if (clockBox !== document.activeElement) clockBox.value = clock;
  }

  function drawTree(isByUser = true) {
    notation.draw(start, current);
    review.point(current);
    fill(names, [tags.White, tags.Black].filter((name) => name && name !== "?").join(" – "), tags.Result && tags.Result !== "*" ? html("small", {}, tags.Result) : null);
    names.hidden = !names.textContent;
    pgnBox.show(pgnOf(start, tags, rules), isByUser);
    drawEdits();
    rememberAll();
  }

  function drawEdits() {
    const isVariation = pathTo(current).some((step) => step.parent && step.parent.children[0] !== step);
    fill(edits,
      canSearch && start.children.length > 0 && button("Review the game", startReview),
      isVariation && button("Make main line", edit(() => makeMainLine(current))),
      current.parent && button("Delete from here", keys.Delete));
  }

  function startReview() {
    review.start(start, [tags.Link, tags.Site].find((text) => /^https?:\/\//.test(text)) ?? null);
  }

  /** @param {() => Step | void} change It may name the step to go to. A review that it outdates is dropped. */
  function edit(change) {
    return inTurn(() => {
      const mainLine = () => JSON.stringify(gameTo(endOf(start)));
      const [before, end, step] = [mainLine(), endOf(start), change() ?? current];
      if (endOf(start) !== end) tags = { ...tags, Result: "", Termination: "" };
      if (mainLine() !== before) review.clear();
      visit(step, step === current ? mapped : "");
    });
  }

  /** @param {import("./api.js").Move} move */
  function play(move) {
    visit(grow(current, move));
  }

  /** @type {(tree: Step, square?: string, newTags?: typeof tags) => void} Back returns to the tree that it replaces. */
  function replace(tree, square = "", newTags = {}) {
    if (start.children.length > 0 || !square) branchOff();
    review.clear();
    [start, tags] = [tree, newTags];
    visit(square ? tree : endOf(tree), square);
  }

  /** @type {(text: string, game?: string) => ReturnType<import("./paste.js").Load>} */
  async function load(text, game = "") {
    const [signal, own] = [reading(), ownAddress(text)];
    if (own) navigate(own);
    if (own) return null;
    const read = await readGame(text, { game }, signal).catch((error) => (signal.aborted ? null : Promise.reject(error)));
    if (!read?.nodes.length) return read;
    // The tree would give their solutions away.
    if (read.puzzles.length === read.titles.length && !read.problem) {
      solve(read.puzzles);
      return null;
    }
    const steps = graft(read);
    replace(steps[0], "", Object.fromEntries(read.tags));
    const isGame = steps.length > GAME_PLIES && steps.every((step) => step.children.length < 2);
    if (isGame && canSearch) startReview();
    return read;
  }

  async function forward() {
    if (current.children.length === 0) await answered;
    const best = judgement.bestMove();
    if (current.children.length > 0) visit(current.children[0]);
    else if (best) play(best);
  }

  /** @param {number} offset Goes to a neighbour of the latest move that has one. */
  function switchVariation(offset) {
    const fork = pathTo(current).findLast((step) => step.parent && step.parent.children.length > 1);
    const siblings = fork?.parent?.children;
    if (siblings) visit(siblings[(siblings.indexOf(fork) + offset + siblings.length) % siblings.length]);
  }

  const keys = {
    Home: inTurn(() => visit(start)),
    ArrowLeft: inTurn(() => visit(current.parent ?? start)),
    ArrowRight: inTurn(forward),
    End: inTurn(() => visit(endOf(current))),
    "Shift+ArrowLeft": inTurn(() => switchVariation(-1)),
    "Shift+ArrowRight": inTurn(() => switchVariation(1)),
    Delete: edit(() => {
      // Back then undoes it.
      if (current.parent) branchOff();
      prune(current);
      return current.parent ?? start;
    }),
    Escape: inTurn(() => mapped && visit(current)),
    f: inTurn(() => {
      board.flip();
      rememberAll();
    }),
  };
  bindKeys(keys, page);
  document.addEventListener("paste", (event) => isField(event.target) || pgnBox.paste(event), { signal: page });
  // Waiting for the box to be left would redraw the page under the very click that leaves it.
  const typeClock = edit(() => setClock(current, Math.min(Math.trunc(Number(clockBox.value)), Number(clockBox.max))));
  clockBox.addEventListener("input", () => clockBox.value && typeClock());
  clockBox.addEventListener("blur", () => answered.then(() => clockBox === document.activeElement || (clockBox.value = clock)));
  judgement.onPlay = play;
  judgement.onPoint = (uci) => board.point(mapped ? "" : uci);
  judgement.onScore = (score) => board.weigh(score);
  judgement.onAddLine = (line, plies) => {
    extend(current, line);
    visit(extend(current, line.slice(0, plies)));
  };

  /** @type {(label: string, name: string, action: () => unknown) => Node} */
  const control = (label, name, action) => button(label, action, { title: name, "aria-label": name });
  const controls = html("div", { class: "controls" },
    control("«", "First position (Home)", keys.Home),
    control("‹", "Back (←)", keys.ArrowLeft),
    control("›", "Forward, or the best move (→)", keys.ArrowRight),
    control("»", "Last position (End)", keys.End),
    control("⇅", "Flip the board (F)", keys.f),
    html("label", {}, "Clock", clockBox));
  // What leads through the game comes first, so that it stays put while the verdict changes its height.
  const column = html("div", { class: "details game" }, controls, names, notation.element, edits);
  const verdicts = html("div", { class: "details verdicts" }, judgement.summary, judgement.choices);
  fill(root, stage(board, [fenBox.element, pgnBox.element], [column, review.element, verdicts, tools]));
  root.className = "study";

  async function open() {
    try {
      const read = await readAddress(query, page);
      start = read.start;
      visit(read.current, query.get("map") ?? "");
      review.restore(start);
      if (read.problem) pgnBox.complain(read.problem);
    } catch (error) {
      board.show({ men: new Map() });
      fenBox.show(query.get("fen") ?? "");
      judgement.fail("This position cannot be shown", error, actions(link("Set up a position", address({ setup: true, fen: query.get("fen") ?? "" }))));
    }
  }

  if (query.has("flip")) board.flip();
  await (queue = open());
  await Promise.race([answered, new Promise((resume) => setTimeout(resume, 500))]);
}
