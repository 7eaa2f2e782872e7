import { expect } from "chai";
import { runningPods } from "../../bed/gardener/installation.ts";
import { runtime, writesDuring } from "../../bed/index.ts";
import { logOf } from "../bed/index.ts";
import { inTime, livePods, reconcile } from "../scenario.ts";
import { startIssuer } from "./issuer.ts";
import {
  anonymous,
  API_SERVER,
  claimOf,
  contentsOf,
  describeGarden,
  etcdOf,
  gardenOf,
  landscape,
} from "./landscape.ts";
import { listSeeds, notesIn, podIds, putNote, storedValue } from "./landscape.ts";

describeGarden("the life of a garden that Groundwork deploys", () => {
  let issuer, imports, exports;

  before(async () => {
    issuer = await startIssuer();
    const { url, certificateAuthority } = issuer;
    const jwt = [
      {
        issuer: { url, certificateAuthority, audiences: ["garden", "other"], audienceMatchPolicy: "MatchAny" },
        claimMappings: {
          username: { claim: "sub", prefix: "oidc:" },
          groups: {},
          uid: { claim: "sub" },
          extra: [{ key: "example.com/issuer", valueExpression: "claims.iss" }],
        },
        claimValidationRules: [{ expression: "has(claims.sub)", message: "no subject" }],
      },
    ];
    const auditPolicy = { rules: [{ level: "Metadata", users: ["oidc:ada"] }] };
    imports = { virtualGarden: { kubeAPIServer: { authentication: { jwt }, auditPolicy } } };
  });

  it("plans an empty cluster, with the garden's objects too, and writes nothing", async () => {
    let plan;
    expect(await writesDuring(async () => (plan = await landscape.attempt("plan", imports)))).to.deep.equal([]);
    expect(plan.code, plan.stderr).to.equal(3);
    expect(plan.stdout)
      .to.include("StatefulSet/garden/virtual-garden-etcd-main")
      .and.include("APIService/v1beta1.core.gardener.cloud");
  });

  it("installs, and exports a kubeconfig that lists Seeds through the Service", async () => {
    ({ exports } = await landscape.succeed(reconcile, imports));
    expect(contentsOf(exports.kubeconfigYaml).server).to.equal(`https://${API_SERVER}.garden.svc`);
    expect(exports).to.deep.include({ virtualGardenEndpoint: `${API_SERVER}.garden.svc`, pending: [] });
    expect(await listSeeds(await gardenOf(exports))).to.deep.equal([]);
  });

  it("repeats with no write but the Lease, and restarts nothing", async () => {
    const pods = await podIds("app");
    let again;
    const writes = await writesDuring(
      async () => (again = await landscape.succeed([...reconcile, "--output=json"], imports)),
    );
    expect(writes).to.deep.equal([]);
    expect(JSON.parse(again.stdout).changes.filter(({ outcome }) => outcome !== "unchanged")).to.deep.equal([]);
    expect(again.exports).to.deep.equal(exports);
    expect(await podIds("app")).to.deep.equal(pods);
    expect((await landscape.succeed("status", imports)).stdout).to.match(/virtual-garden-etcd-main-0 .*leader/);
  });

  it("stores Secrets as ciphertext, in an etcd that asks for a certificate", async () => {
    await putNote(await gardenOf(exports), "first");
    expect(await storedValue(exports, "/registry/secrets/default/first"))
      .to.match(/^k8s:enc:aescbc:/)
      .and.not.include("text of");
    const refusal = await (
      await etcdOf(exports, anonymous)
    )
      .raw("POST", "/v3/maintenance/status", {})
      .catch((error) => error);
    expect(refusal).to.be.an("error");
  });

  it("answers only its two probes to a stranger", async () => {
    const stranger = await gardenOf(exports, anonymous);
    const paths = ["/livez", "/readyz", "/healthz", "/version", "/api"];
    expect(await Promise.all(paths.map(async (path) => (await stranger.raw("GET", path)).status))).to.deep.equal([
      200, 200, 401, 401, 401,
    ]);
  });

  it("knows the holder of an issuer's token, and audits them", async () => {
    const person = await gardenOf(exports, { ...anonymous, token: issuer.token({ aud: "garden", sub: "ada" }) });
    await inTime(() => person.request("GET", "/api"));
    const [pod] = await livePods("garden", "component=kube-apiserver");
    await inTime(async () => expect(await logOf(pod)).to.include('"username":"oidc:ada"'));
  });

  it("keeps data and keys through delete, and purges neither", async () => {
    const purge = await landscape.attempt(["delete", "--purge"], imports);
    expect(purge.code).to.equal(1);
    expect(purge.stderr).to.include("--purge would delete the keys");
    await landscape.succeed("delete", imports);
    expect(await runningPods({ namespace: "garden" })).to.deep.equal([]);
    expect(await runtime.get("PersistentVolumeClaim", claimOf(0))).to.not.equal(undefined);

    await landscape.succeed(reconcile, imports);
    expect(await notesIn(await gardenOf(exports))).to.deep.equal(["first"]);
  });

  it("refuses a volume whose state is lost, and takes it with restoreFrom", async () => {
    await runtime.delete("Secret", "garden/groundwork-gardener");
    let refused;
    expect(await writesDuring(async () => (refused = await landscape.attempt(reconcile, imports)))).to.deep.equal([]);
    expect(refused.code).to.equal(1);
    expect(refused.stderr).to.include("restoreFrom");

    const pods = await podIds("app");
    const { exports: again, stderr } = await landscape.succeed(reconcile, { ...imports, restoreFrom: exports });
    expect(again.kubeconfigYaml).to.equal(exports.kubeconfigYaml);
    expect(stderr).to.not.include("componentConfiguration.etcd");
    expect(await podIds("app")).to.deep.equal(pods);
  });
});
