import { expect } from "chai";
import { filesOf, withFilesRenamed } from "../../../src/kube/workloads/pod-files.ts";

const pod = {
  volumes: [
    { name: "a", configMap: { name: "a" } },
    { name: "b", secret: { secretName: "b" } },
    {
      name: "c",
      projected: { sources: [{ configMap: { name: "c" } }, { secret: { name: "d" } }, { downwardAPI: {} }] },
    },
    { name: "scratch", emptyDir: {} },
  ],
  initContainers: [{ envFrom: [{ configMapRef: { name: "e" } }, { secretRef: { name: "f" } }] }],
  containers: [
    {
      env: [
        { value: "a" },
        { valueFrom: { configMapKeyRef: { name: "g" } } },
        { valueFrom: { secretKeyRef: { name: "h" } } },
      ],
    },
  ],
};

describe("a pod's files", () => {
  it("are found in volumes, projections and variables", () => {
    expect(filesOf(pod, "ConfigMap")).to.have.members(["a", "c", "e", "g"]);
    expect(filesOf(pod, "Secret")).to.have.members(["b", "d", "f", "h"]);
  });

  it("are renamed in a copy, whose volumes keep their names", () => {
    const renamed = withFilesRenamed(pod, (kind, name) => (kind === "ConfigMap" ? `${name}-2` : name));
    expect(filesOf(renamed, "ConfigMap")).to.have.members(["a-2", "c-2", "e-2", "g-2"]);
    expect(filesOf(renamed, "Secret")).to.deep.equal(filesOf(pod, "Secret"));
    expect([renamed.volumes[0].name, pod.volumes[0].configMap.name]).to.deep.equal(["a", "a"]);
  });
});
