import { expect } from "chai";
import { createCa, issue } from "../../bed/certificates.ts";
import { topologies } from "../../bed/gardener/index.ts";
import { runner } from "../../bed/gardener/installation.ts";
import { etcd, eventually, reset, runtime } from "../../bed/index.ts";
import { merged } from "../../bed/merged.ts";
import { brisk, isReal, loadGardener } from "../bed/index.ts";
import { endOf } from "./ending.ts";

const { attempt, succeed } = runner(topologies[0]);
const env = { GROUNDWORK_POD_GRACE_SECONDS: "2" };
const apiServer = (gardenerAPIServer) => merged(brisk, { gardenerAPIServer });
const withEtcd = (changes) => apiServer({ componentConfiguration: { etcd: changes } });

/** The first ten lines of a run's error, which the rest of its output does not repeat. */
async function errorOf(imports) {
  const { code, stderr } = await attempt(["reconcile", "--timeout=240s", "--log-format=json"], imports, { env });
  expect(code, stderr).to.equal(1);
  const entries = stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { message } = entries.find(({ level }) => level === "error");
  expect(message).to.include("Deployment/garden/gardener-apiserver did not roll out");
  expect(
    entries.filter((entry) => /exit code|FailedMount/.test(entry.message)),
    stderr,
  ).to.have.length(1);
  return message.split("\n").slice(0, 10).join("\n");
}

describe("Gardener's API server, run after run,", () => {
  before(async () => {
    await reset();
    await loadGardener();
  });

  it("names an etcd that has no address, in status too", async () => {
    const imports = withEtcd({ url: "https://nowhere.garden.svc:2379" });
    const error = await errorOf(imports);
    expect(error, error)
      .to.match(/^ {2}\| .*nowhere\.garden\.svc/m)
      .and.include("--etcd-servers");

    const { code, stdout } = await attempt(["status", "--output=json"], imports);
    const { readiness } = JSON.parse(stdout).health.find(({ ref }) => ref.name === "gardener-apiserver");
    expect(code).to.equal(3);
    expect(readiness.reason).to.match(/exit code .*nowhere\.garden\.svc/);
  });

  it("names an etcd that refuses its certificate, and not the failure before", async () => {
    const ca = await createCa("stranger");
    const { crt, key } = await issue(ca, { name: "stranger" });
    const error = await errorOf(withEtcd({ caBundle: etcd.caBundle + ca.crt, clientCert: crt, clientKey: key }));
    expect(error, error).to.include(new URL(etcd.url).host).and.include("--etcd-servers").and.not.include("nowhere");
    if (isReal) expect(error, error).to.match(/\| .*remote error: tls: /);
  });

  it("names a volume of the imports that is missing", async () => {
    const deploymentConfiguration = {
      additionalVolumes: [{ name: "extra", secret: { secretName: "absent" } }],
      additionalVolumeMounts: [{ name: "extra", mountPath: "/extra" }],
    };
    expect(await errorOf(apiServer({ deploymentConfiguration }))).to.match(/FailedMount: .*secret "absent" not found/);
  });

  const needs = isReal ? "" : " (needs GARDENER_BIN_DIR: the stand-in serves no watches)";
  (isReal ? it : it.skip)(`exits by itself while others watch it${needs}`, async () => {
    await succeed("reconcile", brisk);
    const pods = () => runtime.list("Pod", { namespace: "garden", labelSelector: "role=apiserver" });
    const [pod] = await eventually(async () => (await pods()).length === 1 && pods());
    expect(await endOf(pod)).to.include({ exitCode: 0 });
  });
});
