import { expect } from "chai";
import { load } from "js-yaml";
import { groundwork } from "../../bed/groundwork.ts";
import { chartObjects, chartValues, hasChart } from "../../bed/gardenlet/chart.ts";

/** Each way in which we differ from the chart, with its reason. */
const DIFFERENCES = {
  "Helm's labels are Helm's": /\.(labels|matchLabels|selector)\.(chart|release|heritage)$/,
  "configuration keeps its name, and rolls the pods by a checksum":
    /^ConfigMap.*(immutable|garbage-collectable|metadata\.name)|annotations\.(reference\.|checksum\/)|\.configMap\.name$/,
  "Groundwork notes the version, and restarts the pods for a repair": /annotations\.groundwork\//,
  "pods start while the resource manager is down": /labels\.topology-spread-constraints\./,
  "a gardenlet needs no capability, and its configuration is read-only":
    /securityContext\.(capabilities|readOnlyRootFilesystem)|volumeMounts\.gardenlet-config\.readOnly/,
  "a failed pod tells its last lines": /terminationMessagePolicy/,
  "a pod is ready as soon as it answers, and must stay so before an old one goes":
    /readinessProbe\.initialDelaySeconds|startupProbe|minReadySeconds|spec\.strategy/,
  "these are the server's defaults": /terminationMessagePath|defaultMode|^Service.*spec\.type$|globalDefault/,
  "the words are ours": /^PriorityClass.*description$/,
};

function leaves(value, path = "") {
  if (typeof value !== "object") return [[path, value]];
  return Object.entries(value).flatMap(([key, inner]) =>
    leaves(inner, `${path}.${(Array.isArray(value) && inner.name) || key}`),
  );
}

function rightsOf(rules) {
  const each = ({ apiGroups = [""], resources, nonResourceURLs, resourceNames = ["*"], verbs }) =>
    apiGroups.flatMap((group) =>
      (resources ?? nonResourceURLs).flatMap((what) =>
        resourceNames.flatMap((name) => verbs.map((verb) => `${verb} ${group}/${what}/${name}`)),
      ),
    );
  return Object.fromEntries(rules.flatMap(each).map((right) => [right, true]));
}

function flattened(objects) {
  const comparable = ({ rules, data, ...object }) => ({
    ...object,
    ...(rules && { rules: rightsOf(rules) }),
    ...(data && { data: Object.fromEntries(Object.entries(data).map(([key, text]) => [key, load(text)])) }),
  });
  // Those of a bootstrap are there only while it lasts.
  const lasting = objects.filter(({ kind }) => kind !== "Secret");
  return new Map(
    lasting.flatMap((object) =>
      leaves(comparable(object), `${object.kind}/${object.metadata.name.replace(/-[0-9a-f]{8}$/, "")}`),
    ),
  );
}

(hasChart ? describe : describe.skip)("a gardenlet's objects beside the chart's (needs ../shared)", () => {
  for (const version of ["v1.141.6", "v1.149.3"]) {
    it(`have the rights, priority and configuration of ${version}, and differ only for a listed reason`, async () => {
      const { image, config, ...overwrites } = chartValues();
      const imports = {
        version,
        images: { gardenlet: `${image.repository}:${version}` },
        ...overwrites,
        componentConfiguration: { seedConfig: config.seedConfig },
      };
      const { stdout, stderr, code } = await groundwork(["render", "--offline", "--output=json"], { imports });
      expect(code, stderr).to.equal(0);
      const [ours, theirs] = [JSON.parse(stdout).seed, chartObjects(version)].map(flattened);
      const differing = [...new Set([...ours.keys(), ...theirs.keys()])].filter(
        (path) => String(ours.get(path)) !== String(theirs.get(path)),
      );
      expect(
        differing.filter((path) => !Object.values(DIFFERENCES).some((pattern) => pattern.test(path))),
      ).to.deep.equal([]);
      expect(differing.filter((path) => /\.(rules|data)\./.test(path))).to.deep.equal([]);
      for (const [reason, pattern] of Object.entries(DIFFERENCES))
        expect(
          differing.some((path) => pattern.test(path)),
          reason,
        ).to.equal(true);
    });
  }
});
