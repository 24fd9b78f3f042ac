// Chooses the page that the address names.

import { currentParameters, keepScroll, navigate } from "./address.js";
import { fill, html, messageOf, verdict } from "./dom.js";
import { drill } from "./drill.js";
import { explore } from "./explore.js";
import { material } from "./material.js";
import { practice } from "./practice.js";
import { puzzle } from "./puzzle.js";
import { setup } from "./setup.js";
import { tables } from "./tables.js";

/**
 * Draws itself into `root`. `page` is aborted when the user leaves.
 * @typedef {(root: HTMLElement, query: URLSearchParams, page: AbortSignal) => Promise<void>} Page
 */

/** @type {[parameter: string, page: Page, tab: string][]} The first whose parameter is present wins. */
const PAGES = [
  ["practice", practice, "practice"],
  ["drill", drill, "practice"],
  ["puzzle", puzzle, "practice"],
  ["setup", setup, "explore"],
  ["material", material, "tables"],
  ["tables", tables, "tables"],
  ["fen", explore, "explore"],
];

let current = new AbortController();

async function route() {
  current.abort();
  current = new AbortController();
  const [query, { signal }, scroll] = [currentParameters(), current, history.state?.scroll ?? 0];
  const [, page, tab] = PAGES.find(([parameter]) => query.has(parameter)) ?? ["", explore, "opening"];
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("data-page") === tab ? "page" : null;
  }
  document.title = "antitb";
  // Each page has a root of its own, so one that finishes late draws into nothing.
  const root = html("main", { tabindex: -1 });
  const hadFocus = document.querySelector("main")?.contains(document.activeElement);
  document.querySelector("main")?.replaceWith(root);
  if (hadFocus) root.focus({ preventScroll: true });
  try {
    await page(root, query, signal);
  } catch (error) {
    fill(root, verdict("unknown", "This page cannot be shown", messageOf(error)));
  }
  if (signal.aborted) return;
  // The browser would restore this before the page has its content.
  scrollTo(0, scroll);
  addEventListener("scrollend", keepScroll, { signal });
}

history.scrollRestoration = "manual";
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link || link.target || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  navigate(link.href);
});
addEventListener("popstate", route);
route();
