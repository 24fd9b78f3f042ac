// What the page says of a table that the server lacks.

import { Missing, getCost, getPosition } from "./api.js";
import { offer } from "./build.js";
import { fill, html, messageOf, verdict } from "./dom.js";
import { MAX_MEN } from "./fen.js";
import { counted } from "./words.js";

const RETRY_MILLISECONDS = 2000;

/** @type {(amount: number, units: [size: number, name: string][]) => string} In the largest unit of which it has two. */
function inUnits(amount, units) {
  const [size, name] = units.findLast(([size]) => amount >= 2 * size) ?? units[0];
  return `${Math.ceil(amount / size)} ${name}`;
}

const duration = (/** @type {number} */ seconds) => inUnits(seconds, [[1, "s"], [60, "min"], [3600, "h"], [86400, "days"]]);
const size = (/** @type {number} */ bytes) => inUnits(bytes, [[2 ** 10, "KiB"], [2 ** 20, "MiB"], [2 ** 30, "GiB"]]);

/**
 * Shows the command that builds a table, with its cost, or else the offer to build it.
 * @param {Element} element
 * @param {string} material Nothing stands for the smallest set of tables that is not whole.
 * @param {AbortSignal} signal
 */
export async function showCommand(element, material, signal) {
  try {
    const { command, can_build: canBuild, tables, seconds, memory_bytes: memory, disk_bytes: disk } = await getCost(material, signal);
    if (canBuild) return void (offer.parentNode === element || fill(element, offer));
    const cost = html("p", {}, `${counted(tables, "table")}: about ${duration(seconds)} of one core’s time, ${size(disk)} of disk and at least ${size(memory)} of memory.`);
    // A command that stays is kept, since the user may be copying it.
    if (tables > 0 && element.querySelector("code")?.textContent === command) element.lastChild?.replaceWith(cost);
    else fill(element, ...(tables === 0 ? [] : [html("p", {}, "Run this, and the page will pick up what it builds:"), html("code", {}, command), cost]));
  } catch (error) {
    fill(element, html("p", {}, messageOf(error)));
  }
}

/** @type {(material: string, signal: AbortSignal) => Node} The same, which fills in once the server has answered. */
export function drawCommand(material, signal) {
  const element = html("div", { class: "missing" });
  showCommand(element, material, signal);
  return element;
}

/**
 * Asks again every so often, until there is an answer. It never ends once the user has moved on.
 * @template T
 * @param {() => Promise<T | false>} ask
 * @param {AbortSignal} signal
 * @returns {Promise<T>}
 */
export function poll(ask, signal) {
  return new Promise((resolve) => {
    const retry = () => setTimeout(async () => {
      const answer = await ask().catch(() => /** @type {const} */ (false));
      if (signal.aborted) return;
      if (answer === false) retry();
      else resolve(answer);
    }, RETRY_MILLISECONDS);
    retry();
  });
}

/**
 * Gives a game's position once the table that it lacks is another than `missing`, or none.
 * @type {(game: import("./api.js").Game, missing: string, signal: AbortSignal) => Promise<import("./api.js").Position>}
 */
export const whenBuilt = (game, missing, signal) => poll(() => getPosition(game, signal).then((now) => now.missing !== missing && now), signal);

/**
 * Gives an answer that needs a table. Until the table is there, the page says how to build it.
 * @template T
 * @param {HTMLElement} root
 * @param {string} material
 * @param {() => Promise<T>} ask
 * @param {AbortSignal} page
 */
export async function unlessMissing(root, material, ask, page) {
  try {
    return await ask();
  } catch (error) {
    if (!(error instanceof Missing) || material.length > MAX_MEN + "v".length) throw error;
    fill(root, verdict("unknown", material ? `The table ${material} is missing` : "Tables are missing", drawCommand(material, page)));
    return poll(ask, page);
  }
}
