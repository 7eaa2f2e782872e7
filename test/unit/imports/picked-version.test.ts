import { expect } from "chai";
import { clusterProxy } from "../../../src/components/cluster-proxy/index.ts";
import { operatingSystemManager } from "../../../src/components/operating-system-manager/index.ts";
import { readExample } from "../gardener/inputs.ts";
import { file, imageResource, load, refusal } from "./sample.ts";

for (const format of [clusterProxy, operatingSystemManager]) {
  describe(`the version of ${format.name}`, () => {
    const input = (version, tag) => {
      const resources = [format.name, "http-prober"].map((name) => imageResource(name, `registry.example/a:${tag}`));
      const descriptorPath = file("bundle.json", { component: { name: "bundle", version: "v7.0.0", resources } });
      return [
        { ...readExample(`../${format.name}/imports.yaml`), version },
        { formats: [format], descriptorPath },
      ];
    };

    it("is refused if the image's tag names another", async () => {
      const [line] = await refusal(...input("v1.2.30", "v1.2.3"));
      expect(line).to.include(`version: is v1.2.30, but the image ${format.name} has the tag v1.2.3`);
    });

    for (const [version, tag] of [
      ["1.2.3", "v1.2.3"],
      ["v1.2.30", "v1.2.3-dev"],
      ["v1.2.30", "latest"],
      ["v7.0.0", "v1.2.3"],
    ]) {
      it(`may be ${version} with the tag ${tag}, in a component of v7.0.0`, async () => {
        expect((await load(...input(version, tag))).settings.version).to.equal(version);
      });
    }
  });
}
