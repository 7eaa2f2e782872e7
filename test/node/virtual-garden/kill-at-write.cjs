// For `node --require`: kills the run as soon as its KILL_COUNT-th new write has succeeded. A write is new unless an
// earlier run has listed it in WRITES_FILE. New writes go out one at a time, so that none is under way at the kill.
const { createHash } = process.getBuiltinModule("node:crypto");
const { appendFileSync, readFileSync } = process.getBuiltinModule("node:fs");
const interceptWrites = module.require("../../bed/intercept-writes.cjs");

/** The Lease, and etcd's reads, which are POST requests. */
const IGNORED = /\/leases|\/v3\/(kv\/range|maintenance\/(status|alarm)|cluster\/member\/list)/;
const earlierWrites = readFileSync(process.env.WRITES_FILE, "utf8");
const waiting = [];
let left = Number(process.env.KILL_COUNT);
let isUnderWay = false;

function sendNew(line, { stream, send }) {
  isUnderWay = true;
  stream.prependOnceListener("response", (headers) => {
    if (headers[":status"] >= 300) return;
    appendFileSync(process.env.WRITES_FILE, line);
    if (--left === 0) process.kill(process.pid, "SIGKILL");
  });
  stream.once("close", () => {
    isUnderWay = false;
    // A request that the run has given up while it waited would never close again.
    while (waiting[0]?.write.stream.destroyed) waiting.shift();
    const next = waiting.shift();
    if (next) sendNew(next.line, next.write);
  });
  send();
}

/** With WRITES_BY_SHAPE, two writes are the same although their random tokens, UIDs, versions or times differ. */
function identityOf(body) {
  if (!process.env.WRITES_BY_SHAPE) return body;
  const text = String(body);
  if (text.length < 300) return text.replace(/[0-9a-f-]{16,}|\d{3,}/g, "");
  return `${/"name":"[^"]*"/.exec(text)} ${text.length}`;
}

interceptWrites((write) => {
  const { method, path } = write;
  const body = identityOf(write.body ?? "");
  const line = `${method} ${path.split("?")[0]} ${createHash("sha256").update(body).digest("hex")}\n`;
  if (IGNORED.test(path) || earlierWrites.includes(line)) write.send();
  else if (isUnderWay) waiting.push({ line, write });
  else sendNew(line, write);
});
