// For `node --require`: lets one write through that no earlier run has made, holds all others, and dies once it has landed.
// It sees the writes inside a port-forward too, which no proxy can. WRITES_FILE lists those of the earlier runs.
const { createHash } = process.getBuiltinModule("node:crypto");
const { appendFileSync, readFileSync } = process.getBuiltinModule("node:fs");
const http2 = process.getBuiltinModule("node:http2");

const made = readFileSync(process.env.WRITES_FILE, "utf8");
const NO_WRITE = /\/leases|accessreviews|dryRun=|\/v3\/(kv\/range|maintenance\/(status|alarm)|cluster\/member\/list)/;
const held = [];
let isUnderWay = false;

function gate(stream, call) {
  const end = stream.end.bind(stream);
  stream.end = (body) => {
    const line = `${call} ${createHash("sha256")
      .update(body ?? "")
      .digest("hex")}\n`;
    if (made.includes(line)) return end(body);
    const send = () => {
      isUnderWay = true;
      stream.prependOnceListener("response", (headers) => {
        if (headers[":status"] >= 300) return;
        appendFileSync(process.env.WRITES_FILE, line);
        process.kill(process.pid, "SIGKILL");
      });
      stream.once("close", () => {
        isUnderWay = false;
        held.shift()?.();
      });
      end(body);
    };
    return isUnderWay ? held.push(send) : send();
  };
}

const { connect } = http2;
http2.connect = (...args) => {
  const session = connect(...args);
  const request = session.request.bind(session);
  session.request = (headers, options) => {
    const stream = request(headers, options);
    const { ":method": method, ":path": path } = headers;
    if (method !== "GET" && !NO_WRITE.test(path)) gate(stream, `${method} ${path.split("?")[0]}`);
    return stream;
  };
  return session;
};
