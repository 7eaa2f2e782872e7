// For `node --require`: kills the run just before the KILL_COUNT-th write whose method, path and body match KILL_BEFORE.
const interceptWrites = module.require("../../bed/intercept-writes.cjs");

const pattern = new RegExp(process.env.KILL_BEFORE);
let left = Number(process.env.KILL_COUNT);

interceptWrites(({ method, path, body, send }) => {
  if (pattern.test(`${method} ${path} ${body}`) && --left === 0) process.kill(process.pid, "SIGKILL");
  send();
});
