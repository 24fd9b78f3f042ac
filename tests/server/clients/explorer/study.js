// The board as a place to study: refutations, the bar, and the review in the moves.

import assert from "node:assert/strict";
import { ROOK_WINS, browse, searching } from "./driver.js";

const TAGS = `[Event "A \\"rated\\" game"]\n[Site "https://lichess.org/abcd1234"]\n[White "Ann"]\n[Black "Bob"]\n[Result "1-0"]\n[WhiteElo "2000"]\n`;
const SPOILT = `${TAGS}[FEN "${ROOK_WINS}"]\n\n1... Rf5 {mine} 2. Ke5 Rxe5 1-0`;

const bar = (page, points) => page.locator(`[role=meter][aria-valuenow="${points}"]`).waitFor();

export default function tests() {
  browse("each losing move shows its refutation, which is played by a press", `fen=${ROOK_WINS}`, async (user, page) => {
    await bar(page, 0);
    await page.locator("[data-after=f1d1] button").first().waitFor();
    assert.equal(await page.locator(".moves.loss [data-uci]").count(), await page.locator(".moves.loss .played-out:not(:empty)").count());
    await user.hit(page.locator("[data-after=f1d1] button").last());
    await user.headline("White has won");
    await bar(page, 1);
    assert.match(await user.line(), /^1\.\.\.Rd1 2\.Kd[246] Rxd[246]#$/);
  });

  browse("a line is entered at the move that is pressed", `fen=${ROOK_WINS}`, async (user, page) => {
    await user.hit(page.locator(".expected button").nth(2));
    await page.waitForURL(/#moves=(\w+\+){7}\w+&at=3$/);
  }, { by: ["mouse", "touch"] });

  browse("a review marks the moves, adds the better line, and is copied with the tags and the result", "", async (user, page) => {
    await user.enter("PGN", SPOILT);
    for (let round = 0; round < 2; round++) {
      await user.press("Review the game");
      await page.locator(".turns .blunder").waitFor();
      await page.reload();
      await page.locator(".line .blunder", { hasText: "1...Rf5??" }).waitFor();
      await page.locator(".line .variation button").first().waitFor();
      const pgn = await user.field("PGN").inputValue();
      assert.ok(pgn.startsWith(TAGS), pgn);
      assert.match(pgn, /\n1\.\.\. Rf5 \$4 \{mine proved: White wins; 1\.\.\. (R\w\d) wins\} \( 1\.\.\. \1 2\. [^()]+ \) 2\. Ke5 Rxe5# 1-0$/);
    }
  }, { server: searching });

  browse("what is typed before the first answer comes is kept", "", async (user, page) => {
    const release = await user.holdAnswers();
    await page.reload();
    await user.type("FEN", ROOK_WINS);
    await user.type("PGN", SPOILT);
    release();
    await user.sees("Paste a game");
    assert.deepEqual([await user.field("FEN").inputValue(), await user.field("PGN").inputValue()], [ROOK_WINS, SPOILT]);
  }, { server: searching, by: ["mouse"] });

  browse("a move replaces a FEN that was typed before it, but not one that is typed before its answer", `fen=${ROOK_WINS}`, async (user, page) => {
    await user.type("FEN", "8/8/8");
    await user.play("f1a1");
    await user.shows("8/8/8/3K4/8/8/8/r7 w");
    const release = await user.holdAnswers();
    await user.press("First position (Home)");
    await user.type("FEN", "8/8/8");
    release();
    await page.getByRole("button", { name: "Map the Black rook on f1" }).waitFor();
    assert.equal(await user.field("FEN").inputValue(), "8/8/8");
  }, { by: ["mouse"] });

  browse("a review leaves a faulty text to be corrected, and a game that is cut short loses its result", "", async (user, page) => {
    const text = "1. e3 d5 2. a3 d4 3. exd4 Qxd4 4. h3 Qxd2 5. Qxd2 Bxh3 6. Rxh3 Kxe1 1-0";
    await user.enter("PGN", text);
    await page.locator(".score").waitFor();
    assert.equal(await user.field("PGN").inputValue(), text);
    await user.sees("Kxe1 is not legal");
    await user.press("Delete from here");
    await page.waitForFunction(() => document.querySelector("[name=pgn]").value.endsWith(" *"));
  }, { server: searching, by: ["mouse"] });

  browse("the moves have a column as high as the board", `fen=${ROOK_WINS}#moves=${"Rf2+Kd6+Rf1+Kd5+".repeat(20)}`, async (user, page) => {
    assert.ok((await page.locator(".line button").first().boundingBox()).height > 20);
    const [board, moves] = await Promise.all([".board", ".line"].map((part) => page.locator(part).boundingBox()));
    assert.ok(moves.x > board.x + board.width && moves.height >= board.height && await user.isOnScreen(page.locator(".game")));
  }, { by: ["mouse"] });

  browse("a phone keeps the board in view for a turning point and for the map", `fen=${ROOK_WINS}#moves=Rf5+Ke5`, async (user, page) => {
    await user.press("Review the game");
    await user.hit(page.locator(".turns .blunder"));
    await user.headline("White wins");
    assert.ok(await user.isOnScreen(page.locator(".board")));
    await user.press("Map the Black rook on f5");
    await page.locator(".legend").waitFor();
    assert.ok(await user.isOnScreen(page.locator(".board")) && await page.evaluate(() => scrollY > 0));
  }, { server: searching, by: ["touch"] });
}
