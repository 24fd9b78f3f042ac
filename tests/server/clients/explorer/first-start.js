// A double click on the program, by someone who has no tables.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { ROOK_WINS, User, closeServerAtEnd, newFolder, run } from "./driver.js";

export default function tests() {
  test("a double click opens the page, which builds tables that the commands then find", async () => {
    const home = newFolder();
    writeFileSync(join(home, "xdg-open"), '#!/bin/sh\necho "$1" >>"$HOME/opened"\n', { mode: 0o755 });
    writeFileSync(join(home, "opened"), "");
    const desktop = { cwd: newFolder(), env: { HOME: home, PATH: home, DISPLAY: ":0" } };
    const doubleClick = () => spawn(process.env.ANTITB, { ...desktop, stdio: "ignore" });
    async function opened(number) {
      for (let tries = 0; tries < 3000; tries++, await setTimeout(20)) {
        const urls = readFileSync(join(home, "opened"), "utf8").split("\n").slice(0, -1);
        if (urls[number]) return urls[number];
      }
      assert.fail("no browser is opened");
    }

    closeServerAtEnd(doubleClick());
    const url = await opened(0);
    const user = await User.open("mouse", url.split("?")[0]);
    user.page.setDefaultTimeout(600_000);
    await user.page.goto(url);
    await user.press("Build the tables");
    await user.page.waitForFunction(() => document.querySelector("progress")?.value > 0);
    if (!process.env.QUICK) {
      await user.sees("714 tables. Each");
      await user.sees("antitb generate --men 5");
    }
    await user.visit(`fen=${ROOK_WINS}`);
    // The depths come after the table itself, and the page does not ask again for them.
    for (let reloads = 0; ; reloads++, await user.page.reload()) {
      await user.headline("Black wins");
      if (await user.page.getByText("quickest win takes").count()) break;
      assert.ok(reloads < 300, "no depth to win is built");
    }
    await user.finish();

    assert.deepEqual(await once(doubleClick(), "exit"), [0, null]);
    assert.equal(await opened(1), user.base);
    assert.match(await run(process.env.ANTITB, ["probe", ROOK_WINS], desktop), /Black wins/);
    assert.ok(readdirSync(join(home, ".local/share/antitb/tables")).includes("KvR.wdl"));
    assert.deepEqual(readdirSync(desktop.cwd), []);
  });
}
