// What the commands refuse before they run a Job. test/virtual-garden has them with real pods.
import { expect } from "chai";
import { gardenerDescriptor, topologies } from "../../bed/gardener/index.ts";
import { runner } from "../../bed/gardener/installation.ts";
import { groundwork, reset, runtime, targetFor, writesDuring } from "../../bed/index.ts";
import { clientOf, library, rejection } from "../library/library.ts";

const [single] = topologies;
const COMMANDS = [
  ["backup", "now"],
  ["backup", "list"],
  ["backup", "verify"],
  ["restore", "--to=latest"],
];
const remote = { remote: "store:bucket/garden", credentials: { RCLONE_CONFIG_STORE_TYPE: "memory" } };

const deployed = (etcd, more) => ({
  version: gardenerDescriptor().component.version,
  runtimeCluster: runtime.target,
  virtualGarden: { etcd, kubeAPIServer: {} },
  gardenerAPIServer: {},
  ...more,
});

async function expectRefusal(run, message, expectedCode = 1) {
  const writes = await writesDuring(async () => {
    const { code, stderr } = await run();
    expect(stderr).to.match(message);
    expect(code, stderr).to.equal(expectedCode);
  });
  expect(writes.filter((write) => write !== "create namespaces/garden")).to.deep.equal([]);
}

describe("backup and restore in an empty cluster", () => {
  before(reset);

  for (const [title, args, imports, message, code] of [
    ["a backup of no garden", ["backup", "now"], deployed({ backup: remote }), /no garden to back up/],
    ["imports without backups", ["backup", "list"], deployed({ backup: false }), /This garden has no backups/],
    ["a claim that is not there", ["backup", "list"], deployed({}), /this cluster has no such claim/],
    ["another store without credentials", ["backup", "list", "--from=store:x"], deployed({}), /names no remote/],
    ["a verification without keys", ["backup", "verify"], deployed({ backup: remote }), /--age-identity/],
    ["a restore without keys", ["restore", "--to=latest"], deployed({ backup: remote }), /--age-identity/],
    [
      "a Secret that is not there",
      ["backup", "list"],
      deployed({ backup: { remote: remote.remote, secretRef: { name: "store" } } }),
      /backup.secretRef: Secret\/garden\/store does not exist/,
      2,
    ],
    [
      "a restore beside one that the imports ask for",
      ["restore", "--to=latest"],
      deployed({ backup: remote, restore: { id: "1", snapshot: "latest.db" } }),
      /The imports ask for another restore/,
    ],
    [
      "a restore without the control plane",
      ["restore", "--to=latest", "--only=contents"],
      deployed({ backup: remote }, { gardenContents: {} }),
      /needs the part control-plane/,
      2,
    ],
  ]) {
    it(`refuse ${title}`, () => expectRefusal(() => groundwork(args, { imports }), message, code));
  }

  it("name the missing permissions", async () => {
    const runtimeCluster = targetFor(await runtime.kubeconfigFor("system:serviceaccount:default:nobody"));
    const imports = deployed({ backup: remote }, { runtimeCluster });
    await expectRefusal(() => groundwork(["backup", "list"], { imports }), /permissions are missing[^]*jobs.batch/);
  });

  it("reject in the library with the kind of the failure", async () => {
    const { runtimeCluster, ...imports } = deployed({ backup: remote });
    const operation = library.newOperation({ runtimeClient: clientOf(runtime), imports });
    expect(await rejection(operation.backupNow())).to.include({ name: "OperationError", kind: "refused" });
    expect(await rejection(operation.planRestore({ to: new Date() }))).to.include({ kind: "refused" });
    for (const call of [() => operation.restore(), () => operation.verifyBackup({ to: "yesterday" })]) {
      const { kind, findings } = await rejection(call());
      expect([kind, findings[0].path]).to.deep.equal(["input", ["to"]]);
    }
  });
});

describe("backup and restore for an etcd of the user's", () => {
  const { attempt, succeed } = runner(single);
  before(async () => {
    await reset();
    await succeed(["reconcile", "--no-wait"], { identity: "production" });
  });

  for (const args of COMMANDS) {
    it(`${args.join(" ")} says that Groundwork has no backups of it`, () =>
      expectRefusal(() => attempt(args, { identity: "production" }), /neither deploys this etcd nor has backups/));
  }

  it("refuse the imports of another landscape", async () => {
    const imports = deployed({ backup: remote }, { identity: "staging" });
    await expectRefusal(() => groundwork(["backup", "list"], { imports }), /This is another landscape/);
  });
});
