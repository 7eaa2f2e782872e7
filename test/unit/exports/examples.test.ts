import { expect } from "chai";
import { load } from "js-yaml";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gitRefusal } from "../../../src/exports/git.ts";
import { projectRoot } from "../../bed/layout.ts";

const example = (name) => load(readFileSync(join(projectRoot, "examples/kubernetes", `${name}.yaml`), "utf8"));

describe("the example workloads", () => {
  for (const name of ["job", "cronjob", "watch"]) {
    it(`keep the exports of ${name}.yaml on the example claim, which their user may write`, () => {
      const { spec } = example(name);
      const { containers, volumes, securityContext } = (spec.jobTemplate?.spec ?? spec).template.spec;
      const [{ args, volumeMounts }] = containers;
      const mount = volumeMounts.find(({ mountPath }) => args.includes(`--exports=${mountPath}/exports.yaml`));
      expect(volumes.find(({ name }) => name === mount.name).persistentVolumeClaim).to.deep.equal({
        claimName: example("exports-claim").metadata.name,
      });
      expect(securityContext).to.include({ fsGroup: 65532, fsGroupChangePolicy: "OnRootMismatch" });
    });
  }
});

describe("the commands of the examples", () => {
  for (const folder of [".", "examples/landscape", "examples/cert-manager"]) {
    it(`may write their exports in ${folder} of a clone`, async () => {
      for (const name of ["exports.yaml", "new-exports.yaml"]) {
        expect(await gitRefusal(join(projectRoot, folder, name))).to.equal(undefined);
      }
    });
  }
});
