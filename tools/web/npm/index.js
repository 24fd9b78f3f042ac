// The package's interface, which `index.d.ts` describes.

import start, { Prober, useFiles } from "./antitb.js";
import { files, fs, maps } from "./files.js";

/** WebAssembly has 4 GiB in all. */
const MOST_MEMORY = 2 ** 31;

/** @type {Promise<void> | undefined} */
let started;
let openedMaps = 0;

async function load() {
  const address = new URL("antitb_bg.wasm", import.meta.url);
  await start({ module_or_path: fs ? fs.readFileSync(address) : address });
  useFiles(files);
}

/** @type {(source: string | ReadonlyMap<string, Uint8Array>) => string} */
function folderOf(source) {
  if (source instanceof Map) return `map-${++openedMaps}`;
  if (typeof source !== "string" || !fs) throw new TypeError("the tables must be a Map of their files or, in Node.js, a folder");
  // Node's own error for a folder that is not there, and proof against a later chdir.
  fs.readdirSync(source);
  return fs.realpathSync(source);
}

/** @type {(fen: unknown) => string} The bindings take any value for a string, and may then fail for good. */
function text(fen) {
  if (typeof fen !== "string") throw new TypeError("a position must be a FEN");
  return fen;
}

/** @type {typeof import("./index.d.ts").openTablebase} */
export async function openTablebase(source, { rules = "lichess", memory } = {}) {
  if (memory !== undefined && !(memory >= 0 && memory <= MOST_MEMORY)) throw new RangeError("memory must be from 0 to 2 GiB, in bytes");
  const folder = folderOf(source);
  await (started ??= load().catch((error) => {
    started = undefined;
    throw error;
  }));
  /** @type {Prober | null} */
  let prober = new Prober(folder, String(rules), memory);
  if (typeof source !== "string") maps.set(folder, source);

  function open() {
    if (!prober) throw new Error("the tablebase is closed");
    return prober;
  }

  return {
    wdl: (fen) => /** @type {import("./index.d.ts").Result} */ (open().wdl(text(fen))),
    category: (fen) => /** @type {import("./index.d.ts").Result} */ (open().category(text(fen))),
    dtz: (fen) => open().dtz(text(fen)),
    dtw: (fen) => open().dtw(text(fen)),
    rootMoves: (fen, history = []) => open().rootMoves(text(fen), history.map(text)),
    bestLine: (fen) => open().bestLine(text(fen)),
    tables: () => open().tables(),
    completeMen: () => open().completeMen(),
    refresh: () => open().refresh(),
    close() {
      prober?.free();
      prober = null;
      maps.delete(folder);
    },
  };
}

/** @type {typeof import("./index.d.ts").isMissingTable} */
export const isMissingTable = /** @returns {error is import("./index.d.ts").MissingTableError} */ (error) => error instanceof Error && error.name === "MissingTableError";
