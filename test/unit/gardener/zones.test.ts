import { expect } from "chai";
import { overZones, spreadsOverZones } from "../../../src/components/gardener/common/zones.ts";
import { rolesOverZones } from "../../../src/components/gardener/control-plane/decide/zones.ts";
import { etcdStatefulSet } from "../../../src/components/gardener/etcd/members/objects.ts";
import { decideZones, describeZone, skewFor } from "../../../src/components/gardener/etcd/members/zones.ts";
import { apiServerPods, build, read, target } from "./inputs.ts";

const ZONE = "topology.kubernetes.io/zone";
const DOWN = { taints: [{ key: "node.kubernetes.io/unreachable", effect: "NoSchedule" }] };

/** A letter is a node in that zone, a capital is a node that is down, and `-` is a node without a zone. */
const nodesOf = (letters) =>
  [...letters].map((letter) => {
    const name = letter.toLowerCase();
    return { metadata: { name, labels: name === "-" ? {} : { [ZONE]: name } }, spec: name === letter ? {} : DOWN };
  });
const withSkew = (skew) => skew && { spec: { template: { spec: { topologySpreadConstraints: [overZones(skew)] } } } };

describe("the spread of a Deployment over zones", () => {
  const cases = [
    ["three zones", "abc", false, true],
    ["two zones", "aab", false, true],
    ["one zone", "aa", false, false],
    ["no zones", "--", false, false],
    ["no nodes", "", false, false],
    ["a node without a zone", "ab-", false, false],
    ["no right to list nodes", undefined, false, false],
    ["no right to list nodes", undefined, true, true],
    ["two lost zones", "aBC", true, true],
    ["a node that has no zone yet", "ab-", true, true],
    ["nodes that have lost their zones", "--", true, false],
  ];
  for (const [title, nodes, before, expected] of cases) {
    it(`is ${expected ? "" : "not "}required with ${title}${before ? ", if it was before" : ""}`, () => {
      const known = nodes === undefined ? undefined : nodesOf(nodes);
      expect(spreadsOverZones(known, {}, before ? withSkew(1) : undefined)).to.equal(expected);
    });
  }

  it("counts only the nodes that the pods may use", () => {
    expect(spreadsOverZones(nodesOf("abc"), { nodeSelector: { [ZONE]: "a" } })).to.equal(false);
    expect(spreadsOverZones(nodesOf("aB"), {})).to.equal(false);
    expect(spreadsOverZones(nodesOf("aB"), { tolerations: [{ operator: "Exists" }] })).to.equal(true);
  });

  const programs = [
    ["one pod", {}, false],
    ["two pods", { replicaCount: 2 }, true],
    ["constraints of its own", { replicaCount: 2, topologySpreadConstraints: [{ topologyKey: "rack" }] }, false],
    [
      "a claim",
      { replicaCount: 2, additionalVolumes: [{ name: "logs", persistentVolumeClaim: { claimName: "logs" } }] },
      false,
    ],
  ];
  for (const [title, pods, expected] of programs) {
    it(`is ${expected ? "" : "not "}required for a program with ${title}`, async () => {
      const { settings } = await read(apiServerPods(pods));
      const roles = rolesOverZones({ settings, observed: { nodes: nodesOf("abc"), deployments: {} } });
      expect(roles.includes("apiserver")).to.equal(expected);
    });
  }

  it("counts the pods of one revision, and leaves out nodes that are down", async () => {
    const { pod } = await build(apiServerPods({ replicaCount: 2 }), { material: { overZones: ["apiserver"] } });
    expect(pod("apiserver").spec.topologySpreadConstraints).to.deep.equal([
      {
        labelSelector: { matchLabels: { app: "gardener", role: "apiserver" } },
        matchLabelKeys: ["pod-template-hash"],
        topologyKey: ZONE,
        maxSkew: 1,
        whenUnsatisfiable: "DoNotSchedule",
        nodeTaintsPolicy: "Honor",
      },
    ]);
  });
});

describe("the spread of etcd's members over zones", () => {
  // The zones of the volumes, with ? for an unknown one; the zones that take a new member; the live rule; the new rule.
  const skews = [
    ["", 3, undefined, 1],
    ["", 2, undefined, 2],
    ["a", 3, undefined, 1],
    ["abc", 3, undefined, 1],
    ["abc", 2, 1, 1],
    ["ab", 2, 1, 2],
    ["a", 1, 1, undefined],
    ["aab", 3, undefined, 2],
    ["aab", 3, 1, 2],
    ["aaa", 3, undefined, undefined],
    ["aaa", 3, 2, undefined],
    ["ab?", 2, 1, 1],
    ["ab?", 3, undefined, undefined],
    ["aa?", 3, 1, 2],
  ];
  for (const [volumes, openZones, live, expected] of skews) {
    it(`allows a skew of ${expected ?? "any size"} for volumes in "${volumes}", ${openZones} open zones and a live skew of ${live}`, () => {
      const placed = [...volumes].map((zone) => (zone === "?" ? undefined : zone));
      expect(skewFor({ placed, openZones, live })).to.equal(expected);
    });
  }

  const inZones = (...values) => [{ matchExpressions: [{ key: ZONE, operator: "In", values }] }];
  function decide(members, nodes, { live, ...storage } = {}) {
    const objects = {
      statefulSet: withSkew(live),
      claims: [...members].map(() => ({ metadata: {}, status: { phase: "Bound" } })),
      pods: [...members].map((nodeName) => ({ spec: nodeName === "?" ? {} : { nodeName } })),
      storage: { newVolumes: { place: "with-pod" }, volumeTerms: [], ...storage },
    };
    return decideZones({ pods: {} }, objects, nodes && nodesOf(nodes));
  }

  const clusters = [
    ["a new etcd in three zones", ["", "abc"], 1, []],
    ["a cluster without zones", ["---", "-"], undefined, []],
    ["a cluster with one zone", ["aaa", "a"], undefined, []],
    ["two zones", ["aab", "ab"], 2, []],
    ["a lost zone", ["abc", "abC", { live: 1 }], 1, []],
    ["nodes that cannot be listed", ["abc", undefined, { live: 1 }], 1, []],
    [
      "a class that serves one zone",
      ["", "abc", { newVolumes: { place: "with-pod", terms: inZones("a") } }],
      undefined,
      [],
    ],
    [
      "a class that binds at once",
      ["", "abc", { newVolumes: { place: "anywhere" } }],
      undefined,
      ["WaitForFirstConsumer"],
    ],
    ["a class that cannot be read", ["", "abc", { newVolumes: { place: "unknown" } }], undefined, ["cannot be read"]],
    ["volumes in one zone", ["aaa", "abc"], undefined, ["main-1 and virtual-garden-etcd-main-2 share the zone a"]],
    [
      "a member that the live rule keeps from its volume",
      ["ab?", "abc", { live: 1, volumeTerms: [undefined, undefined, inZones("a")] }],
      2,
      ["main-0 and virtual-garden-etcd-main-2 share the zone a"],
    ],
  ];
  for (const [title, facts, skew, words] of clusters) {
    it(`fits ${title}`, () => {
      const { maxSkew, warnings } = decide(...facts);
      expect([maxSkew, warnings.length]).to.deep.equal([skew, words.length]);
      for (const [index, text] of words.entries()) expect(warnings[index]).to.include(text);
    });
  }

  it("names the members that share a zone", () => {
    expect([0, 1].map((ordinal) => describeZone(["a", "b", "a"], ordinal))).to.deep.equal([
      ["zone a, shared with virtual-garden-etcd-main-2"],
      ["zone b"],
    ]);
  });

  for (const [replicas, expected] of [
    [1, "false"],
    [3, undefined],
  ]) {
    it(`${expected ? "shields" : "does not shield"} ${replicas} of them from the cluster autoscaler`, async () => {
      const imports = { gardenerAPIServer: {}, virtualGarden: { etcd: { replicas }, kubeAPIServer: {} } };
      const { settings } = await read({}, { base: { ...imports, runtimeCluster: target } });
      const chain = { serving: { trust: "" }, inUse: { ca: { crt: "" } } };
      const material = { version: "v3.6.14", etcdCA: chain, etcdPeerCA: chain };
      const { annotations } = etcdStatefulSet(settings.etcd, material, { replicas, volume: {} }).spec.template.metadata;
      expect(annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"]).to.equal(expected);
    });
  }
});
