// Keeps the site on the device: always what has been used, and more if the user asks or installs it.

import { button, fill, html } from "./dom.js";
import { pieceAddress } from "./files.js";

const FETCHES_AT_ONCE = 6;

/** Ends once it serves this page, or cannot. Without it the site still works online. */
export async function startServiceWorker() {
  try {
    const { serviceWorker } = navigator;
    const hasTakenOver = new Promise((resolve) => serviceWorker.addEventListener("controllerchange", resolve));
    const registered = serviceWorker.register(new URL("../service-worker.js", import.meta.url));
    if (serviceWorker.controller) return void registered.catch(() => {});
    const { active, installing } = await registered;
    if (active || !installing) return;
    const hasFailed = new Promise((resolve) => installing.addEventListener("statechange", () => installing.state === "redundant" && resolve(null)));
    await Promise.race([hasTakenOver, hasFailed]);
  } catch {
    // A page that is not served securely has none, and nor have some private windows.
  }
}

/** @param {import("./files.js").Contents} contents */
export async function offerToKeep({ pieceBytes, files }) {
  if (!navigator.serviceWorker?.controller) return;
  const pieces = Object.entries(files).flatMap(([path, [length, ...names]]) => names.map((name, at) => (
    { url: pieceAddress(name).href, bytes: Math.min(pieceBytes, length - at * pieceBytes), isDepth: path.endsWith(".dtw") })));
  const offer = html("div", { role: "status" });
  document.body.append(html("footer", {}, offer));

  /** @param {boolean} withDepths The depths to win take the most room, and no verdict needs them. */
  async function lacking(withDepths) {
    const cache = await caches.open(`data ${new URL("..", import.meta.url)}`);
    const kept = new Set((await cache.keys()).map(({ url }) => url));
    return pieces.filter(({ url, isDepth }) => !kept.has(url) && (withDepths || !isDepth));
  }

  async function draw(problem = "") {
    const all = await lacking(true);
    const needed = all.filter(({ isDepth }) => !isDepth);
    const size = (/** @type {typeof all} */ wanted) => `${Math.ceil(wanted.reduce((sum, { bytes }) => sum + bytes, 0) / 1e6)} MB`;
    if (needed.length > 0) fill(offer, problem || "What you have used works offline. ", button(`Keep the rest too (${size(needed)})`, () => keep(false)));
    else if (all.length > 0) fill(offer, problem || "The site is on this device, and works offline. ", button(`Keep the depths to win too (${size(all)})`, () => keep(true)));
    else fill(offer, "The site is on this device, and works offline.");
  }

  /** @param {boolean} withDepths */
  async function keep(withDepths) {
    if (offer.querySelector("progress")) return;
    const bar = html("progress", { "aria-label": "Download" });
    fill(offer, "Downloading ", bar);
    navigator.storage?.persist();
    const waiting = await lacking(withDepths);
    bar.max = waiting.length;
    await Promise.allSettled(Array.from({ length: FETCHES_AT_ONCE }, async () => {
      for (let piece; (piece = waiting.pop()); bar.value++) await (await fetch(piece.url)).arrayBuffer();
    }));
    const hasStopped = (await lacking(withDepths)).length > 0;
    await draw(hasStopped ? "The download has stopped. Check the connection, and the room on this device. " : "");
  }

  addEventListener("appinstalled", () => keep(false));
  await draw();
}
