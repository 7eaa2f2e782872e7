// Runs dist/groundwork.cjs from bytecode that is kept between runs. Compiling it is a fifth of a short run's work.
const fs = process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");
const { dirname, join } = process.getBuiltinModule("node:path");
const { Script } = process.getBuiltinModule("node:vm");

const filename = join(__dirname, "../../dist/groundwork.cjs");
const bundle = fs.openSync(filename);
const source = `(function (require, module, __filename, __dirname) { //${fs.readFileSync(bundle, "utf8")}\n})`;
// V8 accepts cached bytecode for any source of the same length, so the cache carries a stamp of the bundle.
const stamp = Buffer.from(`${[fs.fstatSync(bundle).mtimeMs, process.version, ...process.execArgv]}\n`);
const cache = join(__dirname, "../../.cache/bytecode");

function fromCache() {
  const kept = fs.existsSync(cache) && fs.readFileSync(cache);
  const isCurrent = kept && kept.subarray(0, stamp.length).equals(stamp);
  return isCurrent && new Script(source, { filename, cachedData: kept.subarray(stamp.length) });
}

function compileWhole() {
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  setFlagsFromString("--lazy");
  const draft = `${cache}-${crypto.randomUUID()}`;
  fs.mkdirSync(dirname(cache), { recursive: true });
  fs.writeFileSync(draft, Buffer.concat([stamp, script.createCachedData()]));
  fs.renameSync(draft, cache);
  return script;
}

const script = fromCache() || compileWhole();
fs.closeSync(bundle);
process.argv[1] = filename;
script.runInThisContext()(createRequire(filename), module, filename, dirname(filename));
