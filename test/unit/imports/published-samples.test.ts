import { readFileSync } from "node:fs";
import { expect } from "chai";
import { parseDescriptor } from "../../../src/imports/descriptor/index.ts";
import { Findings } from "../../../src/imports/findings.ts";
import { formatImage } from "../../../src/imports/image.ts";
import { resolveTarget } from "../../../src/imports/kubeconfig/target.ts";
import { parseYaml } from "../../../src/imports/document/yaml.ts";
import { sharedPath } from "../../bed/shared.ts";
import { describeWithShared } from "../../bed/shared-suite.ts";
import { lines } from "./sample.ts";

// The samples are not part of the project. descriptor.test.ts and targets.test.ts cover the same shapes without them.
const folder = sharedPath("reference", "descriptors");
const read = (name) => readFileSync(`${folder}/${name}.yaml`, "utf8");

describeWithShared("reference/descriptors", "published descriptors and Targets", () => {
  for (const [name, resource, expected] of [
    ["cd-list-v2-controlplane", "scheduler", /gardener\/scheduler:latest$/],
    ["cd-single-v2-ociregistry", "apiserver", /gardener\/apiserver:v1.7.4$/],
    ["cd-single-v2-ociartifact", "echo-server-image", /^hashicorp\/http-echo:0.2.3@sha256:ba27d460\w{56}$/],
    ["cd-single-v2-ociartifact", "echo-server-chart", /type: must be ociImage/],
    ["cd-single-v2-extraidentity", "ocmcli-image", /ocmcli-image:0.27.0@sha256:b91854cb\w{56}$/],
    ["cd-v3alpha1", "apiserver", /has no image resource named apiserver/],
  ]) {
    it(`${name} answers for ${resource}`, () => {
      const findings = new Findings();
      const image = parseDescriptor(read(name), findings).image(resource);
      expect(image ? formatImage(image) : lines(findings.errors).join()).to.match(expected);
    });
  }

  for (const [name, expected] of Object.entries({
    "target-inline": /certificate-authority-data that is not the base64/,
    "target-secretref": /TARGET_PATH/,
    "target-nested-secretref": /retired form/,
    "target-self": /selfConfig: cannot be used/,
  })) {
    it(`${name} is refused for its own reason`, () => {
      const findings = new Findings();
      expect(resolveTarget(parseYaml(read(name)), ["runtimeCluster"], findings)).to.equal(undefined);
      expect(lines(findings.errors)[0]).to.match(expected);
    });
  }
});
