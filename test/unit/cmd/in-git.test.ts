import { cpSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { generateIdentity, identityToRecipient } from "age-encryption";
import { expect } from "chai";
import { groundwork, temporaryFolder } from "../../bed/groundwork.ts";
import { kubeconfig } from "../imports/sample.ts";
import { workplace } from "../../bed/workplace.ts";
import { base } from "../landscape/input.ts";

const env = {
  DNS_KEY_ID: "marker-of-the-id",
  DNS_KEY: "marker-of-the-key",
  BACKUP_KEY_ID: "marker-of-the-backup-id",
  BACKUP_KEY: "marker-of-the-backup-key",
  SEED_BACKUP_KEY_ID: "marker-of-the-seed-id",
  SEED_BACKUP_KEY: "marker-of-the-seed-key",
};
const clone = temporaryFolder();
const example = (overlay, folder = clone) => [
  `--imports=${resolve(folder, "landscape.yaml")}`,
  `--overlay=${resolve(folder, `${overlay}.yaml`)}`,
];

describe("a landscape in git", () => {
  before(async () => {
    cpSync("examples/landscape", clone, { recursive: true });
    writeFileSync(join(clone, "age-recipient.txt"), `${await identityToRecipient(await generateIdentity())}\n`);
  });

  it("has no age recipient that a user could keep by mistake", async () => {
    const { code, stderr } = await groundwork(["validate", ...example("production", "examples/landscape")], { env });
    expect(stderr).to.match(/sealing\.recipients\[0\]: .*age-recipient\.txt cannot be read/);
    expect(code).to.equal(2);
  });

  for (const overlay of ["staging", "production"]) {
    it(`is validated and rendered for ${overlay} with no cluster, Target or descriptor`, async () => {
      expect((await groundwork(["validate", ...example(overlay)], { env })).stdout).to.include(
        "control-plane, contents, seed/first are valid",
      );
      const { code, stdout, stderr } = await groundwork(["render", "--offline", ...example(overlay)], { env });
      expect(code, stderr).to.equal(0);
      expect(stdout)
        .to.include("releases/gardener/apiserver:v1.149.3")
        .and.include("releases/gardener/gardenlet:v1.149.3")
        .and.include("kind: ControllerRegistration")
        .and.include("name: default-domain-shoots-");
      expect(stderr).to.not.include("seedConfig");
      expect(stdout + stderr).to.not.match(/marker-of|bWFya2VyLW9m/);
    });
  }

  it("needs a cluster for every other command", async () => {
    const { code, stderr } = await groundwork(["plan", ...example("staging")], { env });
    expect(code).to.equal(2);
    expect(stderr).to.include("runtimeCluster: is required");
  });

  it("reads no file and no variable under Landscaper, whatever the arguments", async () => {
    for (const args of [[], ["validate"]]) {
      const { code, stderr } = await groundwork(args, {
        imports: { ...base, identity: { fromEnv: "DNS_KEY" } },
        env: { ...env, OPERATION: "RECONCILE" },
      });
      expect(code).to.equal(2);
      expect(stderr).to.include("identity: fromEnv cannot be used while OPERATION is set").and.not.include("marker");
    }
  });

  it("takes the context that is named, and no kubeconfig that nothing uses", async () => {
    const place = workplace({ imports: base, descriptor: "" });
    place.write("config", kubeconfig());
    const run = (flags) => place.run(`validate ${flags}`, { COMPONENT_DESCRIPTOR_PATH: "" });
    expect((await run("--kubeconfig config")).code).to.equal(0);
    expect((await run("--kubeconfig config --context other")).stderr).to.include(
      "--kubeconfig: the kubeconfig has no context named other",
    );
    expect((await run("--garden-kubeconfig config")).stderr).to.include(
      "--garden-kubeconfig: names a cluster that these imports do not use",
    );
  });
});
