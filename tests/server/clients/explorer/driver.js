// Servers, a browser, and users who each have only a mouse, a finger or a keyboard.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { Host } from "./host.js";

export const ROOK_WINS = "8/8/8/3K4/8/8/8/5r2 b - - 0 1";
export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
const DEVICES = { mouse: DESKTOP, touch: PHONE, keyboard: DESKTOP };
const MOST_TABS = 400;
/** Far longer than anything should take, even on a busy machine. */
const PATIENCE_MILLISECONDS = Number(process.env.PATIENCE_MILLISECONDS ?? 60_000);

const scratch = mkdtempSync(join(tmpdir(), "antitb-"));
const servers = [];
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });

export async function closeAll() {
  await browser.close();
  servers.forEach((server) => server.kill());
  rmSync(scratch, { recursive: true });
}

/** Its name needs quotes in a shell. */
export const newFolder = () => mkdtempSync(join(scratch, "Ann's $tables "));
export const closeServerAtEnd = (server) => servers.push(server);
export const run = async (file, words, options) => (await promisify(execFile)(file, words, options)).stdout;
export const antitb = (...words) => run(process.env.ANTITB, words);

/** Gives the server's address. */
export async function serve(...options) {
  const server = spawn(process.env.ANTITB, ["serve", "--bind", "127.0.0.1:0", "--json", ...options], { stdio: ["ignore", "pipe", "ignore"] });
  servers.push(server);
  return JSON.parse((await once(server.stdout, "data"))[0]).url;
}

/** The static site, if the tests are of that. It then stands in for both servers. */
export const site = process.env.ANTITB_SITE ? await Host.of(process.env.ANTITB_SITE) : null;
export const api = await serve("--time", "0");
/** Only tests of the search need one, and the others are quicker without. */
export const plain = site?.url ?? api;
export const searching = site?.url ?? await serve("--time", "2");

export class User {
  /** Script errors, and requests to another host. */
  faults = [];

  static async open(means, base, device = DEVICES[means]) {
    const context = await browser.newContext({ ...device, permissions: ["clipboard-read", "clipboard-write"], reducedMotion: "reduce" });
    const user = Object.assign(new User(), { page: await context.newPage(), means, base });
    user.page.setDefaultTimeout(PATIENCE_MILLISECONDS);
    user.page.on("pageerror", (error) => user.faults.push(error.message));
    user.page.on("request", (request) => request.url().startsWith(user.base) || user.faults.push(request.url()));
    return user;
  }

  /** Leaves the page, and starts afresh. */
  async finish() {
    await this.page.unrouteAll({ behavior: "ignoreErrors" });
    await this.page.evaluate(() => localStorage.clear());
    await this.visit("setup");
    assert.deepEqual(this.faults.splice(0), []);
  }

  /** A page that is loaded goes there as by a link, which takes a fraction of the time. */
  async visit(query) {
    if (!this.page.url().startsWith(this.base)) await this.page.goto(`${this.base}?${query}`);
    else {
      await this.page.evaluate((url) => {
        history.pushState(null, "", url);
        dispatchEvent(new PopStateEvent("popstate"));
      }, `?${query}`);
    }
    await this.page.locator("h1", { hasNotText: "Looking it up" }).waitFor();
  }

  /** No position is answered until the function that this gives is called. */
  async holdAnswers() {
    let release;
    const held = new Promise((resume) => (release = resume));
    await this.page.route("**/position?*", (route) => held.then(() => route.continue()));
    return release;
  }

  async tabTo(locator) {
    const keyToward = (element) => element !== document.activeElement
      && (document.activeElement.compareDocumentPosition(element) === Node.DOCUMENT_POSITION_PRECEDING ? "Shift+Tab" : "Tab");
    for (let tabs = 0, key; (key = await locator.evaluate(keyToward)); tabs++) {
      assert.ok(tabs < MOST_TABS, `Tab never reaches ${locator}`);
      await this.page.keyboard.press(key);
    }
  }

  async hit(locator) {
    if (this.means === "mouse") return locator.click();
    if (this.means === "touch") return locator.tap();
    await this.tabTo(locator);
    return this.page.keyboard.press("Enter");
  }

  press = (name) => this.hit(this.page.getByRole("button", { name, exact: typeof name === "string" }).first());
  paste = (text) => this.page.evaluate((data) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", data);
    document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);


  follow = (name) => this.hit(this.page.getByRole("link", { name, exact: typeof name === "string" }).first());
  square = (name) => this.page.locator(`[data-square=${name}]`);
  field = (name) => this.page.getByLabel(name, { exact: true });
  sees = (text) => this.page.getByText(text).first().waitFor();
  headline = (text) => this.page.locator("h1", { hasText: text }).waitFor();
  shows = (fen) => this.page.waitForFunction((start) => document.querySelector("[name=fen]")?.value.startsWith(start), fen);
  manOn = (name) => this.square(name).getAttribute("data-man");
  line = async () => (await this.page.locator(".line :is(button, span)").allTextContents()).join(" ");

  /** Such as `e2e3 b7b5`. */
  async play(moves) {
    for (const move of moves.split(" ")) {
      await this.page.locator(`[data-square=${move.slice(0, 2)}].movable`).waitFor();
      await this.hit(this.square(move.slice(0, 2)));
      await this.hit(this.square(move.slice(2, 4)));
    }
  }

  async focus(locator) {
    await (this.means === "keyboard" ? this.tabTo(locator) : this.hit(locator));
  }

  async type(name, text) {
    await this.focus(this.field(name));
    await this.page.keyboard.press("Control+a");
    await this.page.keyboard.insertText(text);
  }

  async enter(name, text) {
    await this.type(name, text);
    await (name === "PGN" ? this.press("Load PGN") : this.page.keyboard.press("Enter"));
  }

  /** A browser draws a menu's list itself, so only the keyboard's way through it can be driven. */
  async choose(name, label) {
    const menu = this.page.getByRole("combobox", { name });
    if (this.means !== "keyboard") return menu.selectOption({ label });
    await this.tabTo(menu);
    return this.page.keyboard.type(label.split(" ")[0]);
  }

  /** A finger from one point to another, as the browser gets it from a screen. */
  async swipe(from, to) {
    const screen = await this.page.context().newCDPSession(this.page);
    const at = (share) => [{ x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) }];
    await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: at(0) });
    for (const share of [0.2, 0.4, 0.6, 0.8, 1]) await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: at(share) });
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }

  async middleOf(name) {
    const { x, y, width, height } = await this.square(name).boundingBox();
    return { x: x + width / 2, y: y + height / 2 };
  }

  isOnScreen = (locator) => locator.evaluate((element) => {
    const { top, left, bottom, right } = element.getBoundingClientRect();
    return top >= 0 && left >= 0 && bottom <= innerHeight + 1 && right <= innerWidth + 1;
  });
}

export const users = await Promise.all((process.env.MEANS?.split(" ") ?? Object.keys(DEVICES)).map((means) => User.open(means, plain)));

/**
 * Runs the steps for each kind of user, side by side. `server` is an address, or a function that gives one.
 * With `inTurn` they go one after another, as they must to share the clipboard. A test that names
 * a server of its own is about that server's options, and so is not for the static site.
 */
export function browse(name, query, steps, { server = plain, by = Object.keys(DEVICES), inTurn = false } = {}) {
  if (site && server !== site.url) return;
  describe(name, { concurrency: !inTurn }, () => {
    for (const user of users.filter(({ means }) => by.includes(means))) {
      test(`by ${user.means}`, async () => {
        user.base = typeof server === "function" ? await server() : server;
        try {
          await user.visit(query);
          await steps(user, user.page);
        } finally {
          await user.finish();
        }
      });
    }
  });
}
