import { expect } from "chai";
import { checkSameModules } from "../../../../src/components/gardener/deployed-garden.ts";
import { decideData } from "../../../../src/components/gardener/etcd/data.ts";
import { refusedVersionReason } from "../../../../src/components/gardener/common/versions.ts";
import { ETCD_VERSIONS } from "../../../../src/components/gardener/etcd/decide.ts";
import { KUBERNETES_VERSIONS } from "../../../../src/components/gardener/kube-apiserver/decide/version.ts";
import { Findings } from "../../../../src/imports/index.ts";

describe("a change of version below Gardener", () => {
  const cases = [
    ["kubernetes", "v1.33.5", "v1.34.3", undefined],
    ["kubernetes", "v1.32.3", "v1.34.3", "Deploy v1.33 first"],
    ["kubernetes", "v1.34.3", "v1.33.5", "cannot be downgraded"],
    ["kubernetes", "v1.34.3", "v1.34.2", "--allow-downgrade"],
    ["kubernetes", "v1.34.3", "v1.34.2", undefined, true],
    ["etcd", "v3.6.14", "v3.5.33", "cannot be downgraded", true],
    ["etcd", "v3.4.16", "v3.5.33", undefined],
    ["etcd", "v3.4.16", "v3.6.14", "Deploy v3.5 first"],
    ["etcd", "v3.5.27", "v3.6.14", "needs v3.5.32"],
    ["etcd", "v3.6.11", "v3.7.1", undefined],
  ];
  for (const [program, from, to, fault, allowed = false] of cases) {
    it(`of ${program} from ${from} to ${to}${allowed ? " with the flag" : ""}: ${fault ?? "allowed"}`, () => {
      const found = refusedVersionReason(program === "etcd" ? ETCD_VERSIONS : KUBERNETES_VERSIONS, from, to, allowed);
      if (fault) expect(found).to.include(fault);
      else expect(found).to.equal(undefined);
    });
  }
});

describe("etcd's data", () => {
  const ours = (etcd) => ({ chains: {}, known: [], etcd: { version: "v3.6.14", replicas: 1, restores: [], ...etcd } });
  const used = ours({ founded: true });
  const restore = { id: "1", snapshot: "latest.db" };

  function decide({ annotations, state, given, restores, bootstrap, ...history }) {
    const claim = annotations && {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name: "data", annotations },
    };
    const members = [{ ordinal: 0, claim: claim && { mark: annotations["groundwork/etcd-volume"] } }];
    const live = { claims: [claim], restores, bootstrap, view: { members, bootstrap: { state, members: [] } } };
    try {
      const decided = decideData(
        { ...history, settings: {}, findings: new Findings() },
        { replicas: 1, storage: "25Gi", ...given },
        live,
      );
      return decided.restore ? "restores" : decided.state.founded ? "joins" : "founds";
    } catch (error) {
      return error.message;
    }
  }

  const cases = [
    ["an empty cluster", {}, "founds"],
    ["a first run that was killed", { stored: ours(), annotations: {}, state: "new" }, "founds"],
    ["a volume that is marked", { stored: ours(), annotations: { "groundwork/etcd-volume": "member" } }, "joins"],
    ["a state that knows of data", { stored: used, annotations: {} }, "joins"],
    ["a volume without a state", { annotations: {} }, "restoreFrom"],
    ["a volume with the exports", { restored: used, annotations: {} }, "joins"],
    ["a state without a volume", { stored: used }, "groundwork restore --to latest"],
    ["a ConfigMap without a volume", { stored: ours(), state: "existing" }, "groundwork restore --to latest"],
    ["exports in a new cluster", { restored: used }, "groundwork restore --to latest"],
    ["a Gardener on another etcd", { predecessor: "its state" }, "not in an etcd of ours"],
    ["the same with a snapshot", { predecessor: "its state", given: { restore, backup: {} } }, "restores"],
    [
      "a restore that is done",
      { stored: ours({ founded: true, restores: ["1", "2"] }), annotations: {}, given: { restore, backup: {} } },
      "joins",
    ],
    [
      "one that only the volume knows of",
      { stored: used, annotations: { "groundwork/etcd-restores": '["1"]' }, given: { restore, backup: {} } },
      "joins",
    ],
    [
      "one that only the data knows of",
      { stored: used, annotations: {}, restores: ["1"], given: { restore, backup: {} } },
      "joins",
    ],
    [
      "one that only the ConfigMap knows of",
      {
        stored: used,
        annotations: {},
        bootstrap: { metadata: { annotations: { "groundwork/etcd-restores": '["1"]' } } },
        given: { restore, backup: {} },
      },
      "joins",
    ],
    [
      "one that the lost cluster has done",
      { restored: ours({ founded: true, restores: ["1"] }), given: { restore, backup: {} } },
      "restore 1 in the imports is finished",
    ],
  ];
  for (const [title, situation, outcome] of cases)
    it(`for ${title}: ${outcome}`, () => expect(decide(situation)).to.include(outcome));

  it("is not left behind by imports that drop or add a part", () => {
    expect(() => checkSameModules({}, { stored: used })).to.throw("virtualGarden.etcd: this installation has it");
    expect(() => checkSameModules({ kubeApiServer: {} }, { predecessor: "its state" })).to.throw("restoreFrom");
    expect(() => checkSameModules({ etcd: {}, kubeApiServer: {} }, { stored: used })).to.throw("restoreFrom");
  });
});
