// Where the prober's files come from: a folder in Node.js, or a map of their bytes.

/** @typedef {import("./antitb.js").Files} Files */

// Neither a browser nor a bundler can follow an import of this.
export const fs = globalThis.process?.getBuiltinModule?.("node:fs");

/** @type {Map<string, ReadonlyMap<string, Uint8Array>>} By the name that stands for a folder. A real one's path is absolute. */
export const maps = new Map();

/** @type {(path: string) => Uint8Array | undefined} Nothing, if the path is a real one. */
function mapped(path) {
  const [folder, name] = path.split("/");
  const bytes = maps.get(folder)?.get(name);
  if (maps.has(folder) && !bytes) throw Object.assign(new Error("the map has no such file"), { code: "ENOENT" });
  if (maps.has(folder) && !ArrayBuffer.isView(bytes)) throw new TypeError("the map's value is no Uint8Array");
  return bytes;
}

/** @type {(path: string) => number} Opening a named pipe would wait for ever. */
function lengthOnDisk(path) {
  const found = fs.statSync(path);
  if (!found.isFile()) throw new Error("it is not a regular file");
  return found.size;
}

/** @type {Files} */
export const files = {
  length: (path) => mapped(path)?.length ?? lengthOnDisk(path),
  list: (folder) => [...(maps.get(folder)?.keys() ?? fs.readdirSync(folder))],
  read(path, offset, into) {
    const part = mapped(path)?.subarray(offset, offset + into.length);
    if (part) {
      into.set(part);
      return part.length;
    }
    const file = fs.openSync(path, "r");
    try {
      return fs.readSync(file, into, 0, into.length, offset);
    } finally {
      fs.closeSync(file);
    }
  },
};
