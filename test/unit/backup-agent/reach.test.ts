import { expect } from "chai";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { waitUntilAdmitted } from "../../../src/backup-agent/reach.ts";

async function closedPort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

describe("a backup whose first connections to etcd are refused", () => {
  it("waits until one is accepted", async () => {
    const port = await closedPort();
    const waiting = waitUntilAdmitted({ url: `https://127.0.0.1:${port}`, admissionMs: 45_000 });
    const [{ code }] = await once(connect(port, "127.0.0.1"), "error");
    const server = createServer((socket) => socket.destroy()).listen(port, "127.0.0.1");
    await Promise.all([once(server, "connection"), waiting]).finally(() => server.close());
    expect(code).to.equal("ECONNREFUSED");
  });

  it("goes on after its time, so that the snapshot reports the cause", async () => {
    const started = performance.now();
    await waitUntilAdmitted({ url: `https://127.0.0.1:${await closedPort()}`, admissionMs: 100 });
    expect(performance.now() - started).to.be.at.least(100);
  });
});
