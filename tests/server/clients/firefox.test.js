// The main uses of the static site in $ANTITB_SITE, in the browser $FIREFOX, online and then offline.

import { after, test } from "node:test";
import puppeteer from "puppeteer-core";
import { Host } from "./explorer/host.js";

const host = await Host.of(process.env.ANTITB_SITE);
const browser = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX, defaultViewport: { width: 1280, height: 800 } });
const page = await browser.newPage();
page.setDefaultTimeout(60_000);
after(() => browser.close());

async function visit(query) {
  await page.goto("about:blank");
  await page.goto(`${host.url}?${query}`);
}

const sees = (text) => page.waitForFunction((wanted) => document.body.textContent.includes(wanted), {}, text);
const press = (text) => page.locator(`::-p-xpath((//button | //a)[starts-with(., "${text}")])`).click();

async function play(move) {
  await page.locator(`[data-square=${move.slice(0, 2)}].movable`).click();
  await page.locator(`[data-square=${move.slice(2)}]`).click();
}

for (const state of ["online", "offline"]) {
  test(`${state}: the board gives a table's verdict, and a proof's`, async () => {
    host.isCut = state === "offline";
    await visit("fen=8/8/8/3K4/8/8/8/5r2_b");
    await sees("32 plies away");
    await play("f1a1");
    await sees("White to move. With best play");
    await visit("#moves=e3+d5");
    await sees("A stored proof answers every defence");
  });

  test(`${state}: a search proves a position above the tables`, async () => {
    await visit("fen=8/8/8/8/8/pp3pp1/8/RR5R_w");
    await sees("Proved by a search");
  });

  test(`${state}: a review finds the mistake, and it is replayed`, async () => {
    await visit("fen=8/8/8/3K4/8/8/8/5r2_b#moves=Rf5+Ke5");
    await press("Review the game");
    await press("Replay Black’s 1 mistake");
    await sees("Find the win for Black");
    await play("f1a1");
    await sees("Ra1 is right");
  });

  test(`${state}: practice is played to a win`, async () => {
    await visit("practice&fen=8/8/8/8/8/3K4/8/4k3_w");
    await play("d3d4");
    await sees("Kd4 lost the win");
    await press("Try again");
    await play("d3d2");
    await sees("You won");
  });
}
