import { readFileSync } from "node:fs";
import { expect } from "chai";
import { parseTrees, parseYaml } from "../../../../src/imports/document/yaml.ts";
import { toValue } from "../../../../src/imports/document/tree.ts";
import { describeRef, refOf } from "../../../../src/kube/objects.ts";
import { merged } from "../../../bed/merged.ts";
import { sharedPath } from "../../../bed/shared.ts";
import { describeWithShared } from "../../../bed/shared-suite.ts";
import { apiServer, apiServerPods, build, configOf, virtual } from "../inputs.ts";
import { intendedDifferences } from "./chart-differences.ts";

const vpa = { deploymentConfiguration: { vpa: true } };
const chartValues = merged(
  { gardenerControllerManager: vpa, gardenerScheduler: vpa, gardenerAdmissionController: vpa },
  apiServerPods({ vpa: true, replicaCount: 2 }),
  apiServer({ workloadIdentity: { issuer: "https://issuer.example.com" } }),
);
const limits = [{ apiGroups: ["core.gardener.cloud"], apiVersions: ["*"], resources: ["shoots"], size: "100Ki" }];
const virtualValues = merged(
  chartValues,
  virtual,
  { virtualGarden: { clusterIP: "10.0.0.50" }, rbac: { seedAuthorizer: { enabled: true } } },
  configOf("gardenerAdmissionController", {
    server: { resourceAdmissionConfiguration: { limits, operationMode: "log" } },
  }),
);
const renderings = [
  { file: "single-cluster.yaml", cluster: "runtime", imports: chartValues },
  { file: "virtual-garden-runtime.yaml", cluster: "runtime", imports: virtualValues },
  { file: "virtual-garden-application.yaml", cluster: "second", imports: virtualValues },
];

const product = (...lists) =>
  lists.reduce((all, list) => all.flatMap((start) => list.map((one) => [...start, one])), [[]]);

/** One line for each value in the object, spelled so that order and grouping do not matter where Kubernetes ignores them. */
function facts(value, path = "") {
  if (/\.(caBundle|description|checksum\/.*)$/.test(path) || /^Secret\/.* \.data\./.test(path)) return [path];
  if (/\.data\..*\.yaml$/.test(path) && typeof value === "string") return facts(parseYaml(value), path);
  if (typeof value !== "object" || value === null) return [`${path}=${value}`];
  if (value.matchLabels || value.matchExpressions) {
    const labels = Object.entries(value.matchLabels ?? {}).map(([key, one]) => ({
      key,
      operator: "In",
      values: [one],
    }));
    return [...labels, ...(value.matchExpressions ?? [])].map(
      ({ key, operator, values }) => `${path}.${key}=${operator} ${values}`,
    );
  }
  if (!Array.isArray(value)) return Object.entries(value).flatMap(([key, field]) => facts(field, `${path}.${key}`));
  return value.flatMap((item, index) => {
    if (typeof item !== "object") return [`${path} has ${item}`];
    if (item.apiGroups && (item.verbs || item.operations)) {
      const { apiGroups, apiVersions = [""], resources, resourceNames = [""], verbs = item.operations } = item;
      const grants = product(verbs, apiGroups, apiVersions, resources, resourceNames);
      return grants.map((grant) => `${path} has ${grant.filter(Boolean).join(" ")}`);
    }
    // A volume's name matters only for finding its source.
    const { name, ...rest } = item;
    if (/\.volume(Mount)?s$/.test(path)) {
      return facts(rest, `${path}[${item.mountPath ?? item.secret?.secretName ?? item.configMap.name}]`);
    }
    return facts(item, `${path}[${name ?? index}]`);
  });
}

function differences(chart, ours) {
  const byName = (objects) => new Map(objects.map((object) => [describeRef(refOf(object)), object]));
  const only = (side, these, others) =>
    [...these].flatMap(([name, object]) => {
      if (!others.has(name)) return [`${side}: ${name}`];
      const theirs = new Set(facts(others.get(name), `${name} `));
      return facts(object, `${name} `).flatMap((fact) => (theirs.has(fact) ? [] : [`${side}: ${fact}`]));
    });
  return [...only("chart", byName(chart), byName(ours)), ...only("ours", byName(ours), byName(chart))];
}

describeWithShared("reference/gardener-chart", "Gardener v1.141.6, compared with its Helm chart", () => {
  const found = new Map();
  before(async () => {
    for (const { file, cluster, imports } of renderings) {
      const chart = parseTrees(readFileSync(sharedPath("reference/gardener-chart", file), "utf8")).map(toValue);
      const { desired } = await build(imports, { version: "v1.141.6", material: { gardenMinor: 33 } });
      const ours = desired.filter((one) => one.cluster === cluster).map(({ object }) => object);
      expect(chart).to.have.length.above(25);
      found.set(file, differences(chart, JSON.parse(JSON.stringify(ours))));
    }
  });

  for (const { file } of renderings) {
    it(`differs from ${file} only as intended`, () => {
      const patterns = Object.values(intendedDifferences).flat();
      expect(found.get(file).filter((line) => !patterns.some((pattern) => pattern.test(line)))).to.deep.equal([]);
    });
  }

  for (const [reason, patterns] of Object.entries(intendedDifferences)) {
    it(`differs because ${reason}`, () => {
      const lines = [...found.values()].flat();
      expect(patterns.filter((pattern) => !lines.some((line) => pattern.test(line)))).to.deep.equal([]);
    });
  }
});
