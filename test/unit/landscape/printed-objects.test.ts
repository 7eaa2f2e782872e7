import { expect } from "chai";
import { withoutServerFields } from "../../../src/components/garden-contents/objects/printed.ts";
import { merged } from "../../bed/merged.ts";

const object = (kind, rest = {}) => merged({ apiVersion: "v1", kind, metadata: { name: "a" } }, rest);
const annotated = (annotations) => ({ metadata: { annotations } });
const printed = { metadata: { uid: "1" } };

describe("an object that was printed in another cluster", () => {
  // What must stay, and what must go.
  const cases = {
    "loses its owners": [object("ConfigMap"), { metadata: { ownerReferences: [{ uid: "1" }] } }],
    "loses a deletion that had begun": [
      object("ConfigMap"),
      { metadata: { deletionTimestamp: "2026-01-01T00:00:00Z" } },
    ],
    "loses its Project's UID": [
      object("Namespace", annotated({ note: "stays" })),
      annotated({ "namespace.gardener.cloud/project": "1" }),
    ],
    "loses its creator": [
      object("Project", { apiVersion: "core.gardener.cloud/v1beta1", spec: { namespace: "garden-a" } }),
      { spec: { createdBy: { name: "ada" } } },
    ],
    "loses the token of that cluster's account": [
      object("Secret", { ...annotated({ "kubernetes.io/service-account.name": "robot" }), data: { note: "YQ==" } }),
      { ...annotated({ "kubernetes.io/service-account.uid": "1" }), data: { token: "YQ==", "ca.crt": "YQ==" } },
    ],
    "keeps any other token": [object("Secret", { data: { token: "YQ==" } }), printed],
    "loses its cluster IP": [
      object("Service", { spec: { type: "ClusterIP" } }),
      { ...printed, spec: { clusterIP: "10.0.0.9", clusterIPs: ["10.0.0.9"] } },
    ],
    "stays a headless Service": [object("Service", { spec: { clusterIP: "None" } }), printed],
    "loses its claim's UID": [
      object("PersistentVolume", { spec: { claimRef: { name: "data" } } }),
      { spec: { claimRef: { uid: "1", resourceVersion: "2" } } },
    ],
  };
  for (const [title, [stays, goes]] of Object.entries(cases)) {
    it(title, () => expect(withoutServerFields(merged(stays, goes))).to.deep.equal(stays));
  }

  it("is told from a Service whose address the user has chosen", () => {
    const service = object("Service", { spec: { clusterIP: "10.0.0.9" } });
    expect(withoutServerFields(service)).to.deep.equal(service);
  });
});
