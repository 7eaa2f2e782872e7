// The only code of the bundle that Node parses at the start. The rest is packed in parts, each unpacked when needed.
const { createHash } = process.getBuiltinModule("node:crypto");
const { readFileSync } = process.getBuiltinModule("node:fs");
const { Script } = process.getBuiltinModule("node:vm");
const { inflateRawSync } = process.getBuiltinModule("node:zlib");

/** V8 tells releases of Node apart only roughly, so bytecode is kept for exactly the one that made it. */
const ENGINE = `${process.version}-${process.arch}`;

const digestOf = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** V8 runs whatever bytecode it is given, so a file that is not the build's own is passed over. */
function readBytecode(folder, { engine, digest } = {}) {
  if (engine !== ENGINE) return undefined;
  try {
    const bytes = readFileSync(`${folder}/${digest}`);
    return digestOf(bytes) === digest ? bytes : undefined;
  } catch {
    return undefined;
  }
}

/** Bytecode only saves time. Without it, or if V8 rejects it, the source is compiled as usual. */
function compile({ source, size, bytecode }, folder) {
  const text = inflateRawSync(Buffer.from(source, "base64"), { chunkSize: size + 1 }).toString();
  return new Script(text, { filename: "groundwork", cachedData: readBytecode(folder, bytecode) });
}

/** Gives the `require` of the parts, which need nothing but each other and Node's own modules. */
function requireFrom(parts, folder) {
  const modules = new Map();
  return function load(name) {
    if (!Object.hasOwn(parts, name)) return process.getBuiltinModule(name);
    if (!modules.has(name)) {
      const module = { exports: {} };
      compile(parts[name], folder).runInThisContext()(module, module.exports, load);
      modules.set(name, module);
    }
    return modules.get(name).exports;
  };
}

module.exports = { compile, digestOf, ENGINE, requireFrom };
