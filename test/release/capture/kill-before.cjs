// For `node --require`: the run dies in place of sending the KILL_COUNT-th write whose method, path and body match
// KILL_BEFORE. A proxy cannot do this for a deployed garden, since it passes no port-forward.
const http2 = process.getBuiltinModule("node:http2");

const pattern = new RegExp(process.env.KILL_BEFORE);
let left = Number(process.env.KILL_COUNT);

function gate(stream, call) {
  const end = stream.end.bind(stream);
  stream.end = (body) => {
    if (pattern.test(`${call} ${body}`) && --left === 0) process.kill(process.pid, "SIGKILL");
    return end(body);
  };
}

const { connect } = http2;
http2.connect = (...args) => {
  const session = connect(...args);
  const request = session.request.bind(session);
  session.request = (headers, options) => {
    const stream = request(headers, options);
    const { ":method": method, ":path": path } = headers;
    if (method !== "GET" && !/accessreviews|dryRun=/.test(path)) gate(stream, `${method} ${path}`);
    return stream;
  };
  return session;
};
