import { expect } from "chai";
import { containerLogs, roles } from "../bed/gardener/index.ts";

const faults =
  /forbidden|unauthorized|x509|tls: |TLS handshake error|unknown flag|invalid argument|Flag --\S+ has been deprecated|permission denied|read-only file system/i;

// On a first start, API server replicas race to create Gardener's own namespaces and identity. The loser is restarted.
const lostBootstrapRace = /PostStartHook \S+bootstrap-\S+ failed: .* already exists/;

/** No program has exited, and none has logged an authorization, TLS or flag error. */
export async function expectCleanLogs() {
  const containers = await containerLogs();
  expect(containers.map(({ role }) => role)).to.include.members(roles);
  for (const { pod, log, exitCode } of containers) {
    if (!lostBootstrapRace.test(log)) expect(exitCode, `${pod} exited:\n${log.slice(-2000)}`).to.equal(undefined);
    expect(
      log.split("\n").filter((line) => faults.test(line)),
      pod,
    ).to.deep.equal([]);
  }
}
