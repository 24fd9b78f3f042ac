// A double click on the program, by someone who has no tables.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { ROOK_WINS, User, closeServerAtEnd, newFolder, run } from "./driver.js";

/** Waits for ten minutes at most, which no busy machine needs. */
async function until(look, complaint) {
  for (let tries = 0; tries < 30_000; tries++, await setTimeout(20)) {
    const found = look();
    if (found) return found;
  }
  assert.fail(complaint);
}

export default function tests() {
  test("a double click opens the page, which builds tables that the commands then find", async () => {
    const home = newFolder();
    writeFileSync(join(home, "xdg-open"), '#!/bin/sh\necho "$1" >>"$HOME/opened"\n', { mode: 0o755 });
    writeFileSync(join(home, "opened"), "");
    const desktop = { cwd: newFolder(), env: { HOME: home, PATH: home, DISPLAY: ":0" } };
    const doubleClick = () => spawn(process.env.ANTITB, { ...desktop, stdio: "ignore" });
    const opened = (number) => until(() => readFileSync(join(home, "opened"), "utf8").split("\n").slice(0, -1)[number], "no browser is opened");

    const server = doubleClick();
    closeServerAtEnd(server);
    const url = await opened(0);
    const user = await User.open("mouse", url.split("?")[0]);
    user.page.setDefaultTimeout(600_000);
    await user.page.goto(url);
    await user.press("Build the tables");
    await user.page.waitForFunction(() => document.querySelector("progress")?.value > 0);
    // The depths come after all the tables, and take most of the time.
    const isWhole = !process.env.QUICK;
    if (isWhole) {
      await user.sees("714 tables. Each");
      await user.sees("antitb generate --men 5");
    }
    const tables = join(home, ".local/share/antitb/tables");
    await until(() => ["KvR.wdl", "KvR.dtz"].every((name) => existsSync(join(tables, name))), "KvR is not built");
    await user.visit(`fen=${ROOK_WINS}`);
    await user.headline("Black wins");
    if (isWhole) await user.sees("quickest win takes");
    await user.finish();

    assert.deepEqual(await once(doubleClick(), "exit"), [0, null]);
    assert.equal(await opened(1), user.base);
    assert.match(await run(process.env.ANTITB, ["probe", ROOK_WINS], desktop), /Black wins/);
    assert.deepEqual(readdirSync(desktop.cwd), []);
    // It may still be building, which would slow the other tests.
    server.kill();
  });
}
