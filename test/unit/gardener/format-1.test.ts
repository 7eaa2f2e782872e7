// The stored format as released. This file stays as it is: a later format must open it, through a migration if need be.
import { expect } from "chai";
import { decodeStored } from "../../../src/operation/state/stored.ts";
import { DAY_MS, generateKey, issueAuthority, issueLeaf } from "../../../src/pki/index.ts";
import { run } from "./fields/landscape.ts";
import { read } from "./inputs.ts";

const secret = (letter) => Buffer.alloc(32, letter).toString("base64");
const configuration = (name) => `apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources:
  - resources: [shootstates.core.gardener.cloud]
    providers: [{ aescbc: { keys: [{ name: ${name}, secret: "${secret(name)}" }] } }, { identity: {} }]
`;

describe("a state of format 1", () => {
  it("opens whole, and its key rotation goes on", async () => {
    const now = new Date();
    const ca = await issueAuthority({ commonName: "ca", validityMs: 1000 * DAY_MS }, now);
    const dnsNames = ["gardener-apiserver.garden.svc"];
    const tls = await issueLeaf(
      { commonName: "api", dnsNames, usages: ["serverAuth"], validityMs: 100 * DAY_MS },
      ca,
      now,
    );
    const key = await generateKey();
    const state = {
      identity: "landscape-abcd",
      topology: "single",
      version: "v1.149.3",
      served: true,
      known: ["0123456789abcdef0123"],
      workloadIdentity: { key, adoptedIssuer: "https://issuer.example.test" },
      encryption: {
        active: configuration("b"),
        uniform: true,
        retired: [{ provider: "aescbc", name: "a", secret: secret("a") }],
        rotationId: "2",
        change: {
          target: configuration("c"),
          step: "write",
          exported: true,
          progress: { done: [], resource: "shootstates.core.gardener.cloud", after: "a/b" },
        },
      },
      installed: {
        admissionController: false,
        certificates: {
          servers: {
            apiserver: { current: { ca: { ...ca, origin: "generated" }, tls: { ...tls, origin: "adopted" } } },
          },
          rotationId: "1",
          exported: {},
        },
        etcd: { url: "https://etcd.garden.svc:2379" },
        subjects: {},
        monitoring: { name: "global-monitoring", password: "kept-password" },
      },
    };
    const inventory =
      '[{"apiVersion":"v1","cluster":"runtime","kind":"Service","name":"gardener-apiserver","namespace":"garden","wave":1}]';
    const stored = decodeStored(
      { data: { format: btoa("1"), "state.json": btoa(JSON.stringify(state)), "inventory.json": btoa(inventory) } },
      "It",
      { name: "gardener" },
    );
    expect(stored.inventory).to.deep.equal([
      {
        cluster: "runtime",
        wave: 1,
        ref: { apiVersion: "v1", kind: "Service", namespace: "garden", name: "gardener-apiserver" },
      },
    ]);

    const { settings } = await read({ certificateRotation: { id: "1" }, encryptionKeyRotation: { id: "2" } });
    const { plan, after } = await run(settings, { secrets: [], state: stored.state });
    const exports = plan.stages.at(-1).exports();
    expect(exports).to.deep.include({
      gardenerIdentity: "landscape-abcd",
      gardenerAPIServerCA: { ...ca, rotated: false },
      gardenerAPIServerTLSServing: { ...tls, rotated: false },
    });
    expect(exports.workloadIdentityKey).to.include({ key, issuer: "https://issuer.example.test" });
    expect(exports.gardenerAPIServerEncryptionConfiguration).to.include(secret("c"));
    expect(exports.retiredEncryptionKeys.map(({ secret }) => secret)).to.deep.equal([secret("a"), secret("b")]);
    expect(plan.stages[0].state.encryption.change.progress).to.deep.equal(state.encryption.change.progress);
    expect(after.state.installed).to.deep.include({
      admissionController: false,
      monitoring: state.installed.monitoring,
    });
  });
});
