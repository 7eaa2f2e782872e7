// For scripts that `node --require` loads into a run. Unlike a proxy, they also see the writes inside a port-forward.
const http2 = process.getBuiltinModule("node:http2");

/**
 * Calls `onWrite({ method, path, body, stream, send })` in place of sending the body of each write. The write goes out
 * when `send()` is called. Reads, access reviews and dry runs pass untouched.
 */
module.exports = function interceptWrites(onWrite) {
  const { connect } = http2;
  http2.connect = (...args) => {
    const session = connect(...args);
    const request = session.request.bind(session);
    session.request = (headers, options) => {
      const stream = request(headers, options);
      const { ":method": method, ":path": path } = headers;
      if (method === "GET" || /accessreviews|dryRun=/.test(path)) return stream;
      const end = stream.end.bind(stream);
      stream.end = (body) => {
        onWrite({ method, path, body, stream, send: () => end(body) });
        return stream;
      };
      return stream;
    };
    return session;
  };
};
