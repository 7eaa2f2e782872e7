import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { load, loadAll } from "js-yaml";
import { ageKey, openedWithAge } from "../../bed/age.ts";
import { createCa, issue } from "../../bed/certificates.ts";
import { topologies } from "../../bed/gardener/index.ts";
import { expectServing, expectWebhooksAnswer } from "../../bed/gardener/installation.ts";
import { quickStart } from "../../bed/groundwork.ts";
import { reportOf, withKubeconfigs } from "../../bed/incident.ts";
import { reset, runtime, temporaryFolder } from "../../bed/index.ts";
import { gardenerEtcd, projectRoot } from "../../bed/layout.ts";

const COMMIT = "4f2a9c1d03be".padEnd(40, "0");
const example = (path) => readFileSync(join(projectRoot, "examples", path), "utf8");
const workflow = load(example("pipeline/landscape-workflow.yaml"));

/** Stands in for cert-manager: a Secret in its layout for each serving Certificate. */
async function issueCertificates() {
  const ca = await createCa("gardener-ca");
  const certificates = loadAll(example("cert-manager/certificates.yaml")).filter(({ spec }) => spec?.dnsNames);
  for (const { metadata, spec } of certificates) {
    const { crt, key } = await issue(ca, { name: metadata.name, hosts: spec.dnsNames });
    await runtime.putSecret(`${metadata.namespace}/${spec.secretName}`, {
      "ca.crt": ca.crt,
      "tls.crt": crt,
      "tls.key": key,
    });
  }
}

/** A repository that still lacks its landscape.yaml. */
function repository({ recipient }) {
  const folder = temporaryFolder();
  const path = (name) => join(folder, name);
  const overlay = {
    sealing: { recipients: [recipient] },
    gardenerAPIServer: { componentConfiguration: { etcd: { url: gardenerEtcd.plainUrl } } },
  };
  writeFileSync(path("production.yaml"), JSON.stringify(overlay));
  mkdirSync(path("bin"));
  const command = `exec ${[process.execPath, ...quickStart].join(" ")} "$@"`;
  writeFileSync(path("bin/groundwork"), `#!/bin/sh\n${command}\n`, { mode: 0o755 });
  // Stands in for GitHub's program, and keeps the comment.
  writeFileSync(path("bin/gh"), `#!/bin/bash\ncp "\${@: -1}" ${path("comment")}\n`, { mode: 0o755 });

  const runJob = (job) => {
    const runner = {
      PATH: `${path("bin")}:${process.env.PATH}`,
      RUNNER_TEMP: temporaryFolder(),
      GITHUB_STEP_SUMMARY: path("summary"),
      GITHUB_SHA: COMMIT,
      GITHUB_ACTOR: "alice",
    };
    const steps = job.steps.filter(({ run, name = "" }) => run && !name.startsWith("Install"));
    const logs = steps.map((step) => {
      const secrets = step.env?.RUNTIME_KUBECONFIG && { RUNTIME_KUBECONFIG: runtime.kubeconfig };
      const env = { ...workflow.env, ...job.env, ...step.env, ...secrets, ...runner };
      const { status, stdout, stderr } = spawnSync(
        "bash",
        ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run],
        {
          cwd: folder,
          env,
          encoding: "utf8",
        },
      );
      expect(status, `${step.run}\n${stderr}`).to.equal(0);
      return stdout + stderr;
    });
    return logs.join("");
  };
  return { path, runJob };
}

describe("the example pipeline, with the example's certificates from cert-manager", () => {
  it("checks and plans a change, installs it, and seals the keys with no private key and no step of its own", async () => {
    await reset();
    await issueCertificates();
    const key = ageKey();
    const { path, runJob } = repository(key);
    const { check, plan, reconcile } = workflow.jobs;
    // An offline render cannot follow a secretRef.
    writeFileSync(path("landscape.yaml"), "version: v1.149.3\n");
    const checked = runJob(check);
    writeFileSync(path("landscape.yaml"), example("cert-manager/imports.yaml"));
    const log = checked + runJob(plan) + runJob(reconcile);
    expect(log).to.include("kind: Deployment").and.not.include("PRIVATE KEY");
    expect(readFileSync(path("summary"), "utf8")).to.match(/Plan: \d+ to create/);
    expect(readFileSync(path("comment"), "utf8"))
      .to.match(/^## Groundwork: changes\n\nPlan: \d+ to create/)
      .and.include("\n+  create  Deployment/garden/gardener-apiserver\n");
    const administrator = { runtime: runtime.kubeconfig };
    const [run] = (await reportOf("history", administrator)).installations[0].runs;
    expect(run).to.include({ commit: COMMIT, person: "alice" });
    expect((await withKubeconfigs("history", administrator)).stdout).to.include(
      ", for alice, from commit 4f2a9c1d03be): ",
    );
    await expectServing(topologies[0]);
    await expectWebhooksAnswer(topologies[0]);

    const serving = await runtime.secretData("garden/gardener-apiserver-serving");
    const sealed = await runtime.secretData("garden/groundwork-sealed-exports");
    expect(openedWithAge(sealed["sealed-exports.yaml"], key).gardenerAPIServerTLSServing.crt).to.equal(
      serving["tls.crt"],
    );
  });
});
