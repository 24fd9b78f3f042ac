// Drives the explorer at $ANTITB_URL, which has the four-man tables, in the browser $CHROMIUM.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const base = process.env.ANTITB_URL;
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

const DESKTOP = { viewport: { width: 1280, height: 800 } };
const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
const ROOK_WINS = "8/8/8/3K4/8/8/8/5r2 b - - 0 1";

/** Each test also fails on a script error, or on a request to another host. */
function browse(name, query, steps, device = DESKTOP) {
  test(name, async () => {
    const page = await browser.newPage(device);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => request.url().startsWith(base) || faults.push(request.url()));
    await page.goto(`${base}?${query}`);
    await page.locator("h1").waitFor();
    await steps(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

const square = (page, name) => page.locator(`[data-square=${name}]`);
const sees = (page, text) => page.getByText(text).first().waitFor();
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const shows = (page, fen) => page.waitForFunction((start) => document.querySelector("[name=fen]")?.value.startsWith(start), fen);

async function move(page, from, to) {
  await page.locator(`[data-square=${from}].movable`).click();
  await square(page, to).click();
}

async function enter(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

browse("a move changes the board, the verdict and the address", `fen=${ROOK_WINS}`, async (page) => {
  await sees(page, "32 plies away");
  await move(page, "f1", "a1");
  await sees(page, "White to move. With best play");
  assert.equal(await square(page, "a1").getAttribute("data-man"), "r");
  assert.equal(page.url(), `${base}?fen=8/8/8/3K4/8/8/8/r7_w_-_-_1_2`);
});

browse("keys go back, forward and on by the best move, and a reload keeps the line", `fen=${ROOK_WINS}`, async (page) => {
  await square(page, "f1").dragTo(square(page, "a1"));
  await shows(page, "8/8/8/3K4/8/8/8/r7 w");
  await page.reload();
  await shows(page, "8/8/8/3K4/8/8/8/r7 w");
  await page.keyboard.press("ArrowLeft");
  await shows(page, ROOK_WINS);
  await page.keyboard.press("ArrowRight");
  await shows(page, "8/8/8/3K4/8/8/8/r7 w");
  await page.keyboard.press("ArrowRight");
  await page.locator(".line button").nth(1).waitFor();
  await page.keyboard.press("f");
  assert.equal(await page.locator(".square").first().getAttribute("data-square"), "h1");
});

browse("only the capture can be played when there is one", "fen=7k/8/8/8/8/8/n7/KR6_w", async (page) => {
  await sees(page, "White must capture");
  assert.equal(await page.locator(".movable").count(), 1);
  await move(page, "a1", "b2");
  assert.equal(await square(page, "a1").getAttribute("data-man"), "K");
  await move(page, "a1", "a2");
  await shows(page, "7k/8/8/8/8/8/K7/1R6 b");
});

browse("a pawn promotes to a king", "fen=8/P7/8/7p/8/8/8/8_w", async (page) => {
  await move(page, "a7", "a8");
  await press(page, "White king");
  await shows(page, "K7/8/8/7p/8/8/8/8 b");
});

browse("the clock turns a win into a draw", `fen=${ROOK_WINS}`, async (page) => {
  await sees(page, "Black wins");
  await enter(page, "Clock", "69");
  await sees(page, "the fifty-move rule saves White");
  await sees(page, "Black would win with the clock at 68 or less");
});

browse("a position is set up and explored", "setup", async (page) => {
  await sees(page, "the board is empty");
  await press(page, "White king");
  await square(page, "d5").click();
  await press(page, "Black rook");
  await square(page, "f2").click();
  await press(page, "Black rook");
  await move(page, "f2", "f1");
  await press(page, "Black to move");
  await page.getByRole("link", { name: "Explore this position" }).click();
  await shows(page, ROOK_WINS);
});

const MARKUP = "8/8/8/8/8/8/8/K6k <img/src=x/onerror=alert(1)>";

browse("a bad FEN is explained as text, and the position stays", `fen=${ROOK_WINS}`, async (page) => {
  await enter(page, "FEN", MARKUP);
  await sees(page, 'the side to move is "<img/src=x/onerror=alert(1)>"');
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await square(page, "f1").getAttribute("data-man"), "r");
});

for (const prefix of ["fen=", "practice&fen=", "material="]) {
  browse(`markup after ${prefix} in the address stays text`, prefix + encodeURIComponent(MARKUP), async (page) => {
    await sees(page, "<img/src=x");
    assert.equal(await page.locator("img").count(), 0);
  });
}

browse("a missing table is named with its command", "fen=kk6/8/8/8/8/8/8/4KKKK_w", async (page) => {
  await sees(page, "The table KKKKvKK is missing");
  await sees(page, "antitb generate KKKKvKK");
});

browse("the map marks every free square, and moves the man", `fen=${ROOK_WINS}`, async (page) => {
  await press(page, "Map the Black rook on f1");
  await page.locator(".legend").waitFor();
  assert.equal(await page.locator(".mark").count(), 63);
  assert.equal(await square(page, "d1").getAttribute("title"), "White wins, 1 ply");
  await square(page, "h2").click();
  await shows(page, "8/8/8/3K4/8/8/7r/8 b");
});

browse("a material's page leads to its longest win", "tables", async (page) => {
  await page.getByLabel("Find").fill("kvnbk");
  await page.getByRole("link", { name: "KBNvK" }).click();
  await sees(page, "Mutual zugzwangs");
  assert.ok((await page.locator(".plot .cursed-win").count()) > 0);
  await sees(page, "White to move: 144, cursed");
  await page.getByRole("link", { name: "White to move: 100" }).click();
  await page.locator(".moves").first().waitFor();
  await page.goBack();
  await sees(page, "Longest wins");
});

browse("the proof of 1.e3 d5 is followed to the end of the game", "", async (page) => {
  await move(page, "e2", "e3");
  await sees(page, "proved to lose");
  await move(page, "d7", "d5");
  await sees(page, "A built-in proof answers every defence");
  for (let ply = 2; (await page.locator("h1").textContent()) === "White wins"; ply++) {
    await page.keyboard.press("ArrowRight");
    await page.locator(".line button").nth(ply).waitFor();
  }
  assert.equal(await page.locator("h1").textContent(), "White has won");
});

browse("practice names the move that lost the win, and takes it back", "practice&fen=8/8/8/8/8/3K4/8/4k3_w", async (page) => {
  await move(page, "d3", "d4");
  await sees(page, "Kd4 lost the win");
  await press(page, "Take it back");
  await move(page, "d3", "d2");
  await sees(page, "You won");
});

browse("practice finds a position by itself", "practice&material=KRvN", async (page) => {
  await press(page, "Hint");
  await page.locator(".arrow path").waitFor();
});

browse("a phone plays by touch, and no page is wider than it", `fen=${ROOK_WINS}`, async (page) => {
  await square(page, "f1").tap();
  await square(page, "a1").tap();
  await shows(page, "8/8/8/3K4/8/8/8/r7 w");
  for (const query of ["", "setup", "tables", "material=KBNvK", `practice&fen=${ROOK_WINS}`]) {
    await page.goto(`${base}?${query}`);
    await page.locator("h1").waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width, query);
  }
}, PHONE);
