import { once } from "node:events";
import tls from "node:tls";
import { expect } from "chai";
import { groundwork, reset, runtime, succeed, writesDuring, eventually } from "../../bed/index.ts";
import { NS } from "../../unit/cluster-proxy/sample.ts";
import { LEAVES, certificateIn, configuration, containerOf, contentsOf, input, installRealCrds } from "./hub.ts";
import { onHub, reconcile, secretData, serialsOfLeaves } from "./hub.ts";

/** Whether a TLS server that presents `proxy-server` and requires the CA admits the certificate in that Secret. */
async function admits(clientSecret) {
  const pairIn = (name) => secretData(name).then((data) => ({ cert: data["tls.crt"], key: data["tls.key"] }));
  const ca = (await secretData("proxy-server-ca"))["ca.crt"];
  const server = tls.createServer({
    ...(await pairIn("proxy-server")),
    ca,
    requestCert: true,
    rejectUnauthorized: false,
  });
  const options = { ...(await pairIn(clientSecret)), ca, host: "127.0.0.1", servername: `proxy-entrypoint.${NS}` };
  await once(server.listen(0, "127.0.0.1"), "listening");
  const client = tls.connect({ ...options, port: server.address().port });
  try {
    const [[socket]] = await Promise.all([once(server, "secureConnection"), once(client, "secureConnect")]);
    socket.destroy();
    return socket.authorized || socket.authorizationError;
  } finally {
    client.destroy();
    server.close();
  }
}

describe("cluster-proxy with its defaults", () => {
  let first;
  before(async () => {
    await reset();
    await installRealCrds();
  });

  it("is planned and rendered without a write, and without showing a key", async () => {
    let plan, rendered;
    const writes = await writesDuring(async () => {
      [plan, rendered] = await Promise.all([groundwork("plan", input()), succeed("render", input())]);
    });
    expect(writes).to.be.empty;
    expect(plan.code).to.equal(3);
    expect(plan.stdout).to.include(`Deployment/${NS}/cluster-proxy`);
    expect(rendered.stdout).to.include("--proxy-strategies=destHost").and.include("(known once applied)");
    expect(plan.stdout + rendered.stdout).to.not.match(/PRIVATE KEY|LS0tLS1CRUdJTiBQUklWQVRF/);
  });

  it("creates the hub's objects, owned by the configuration, after storing the signer", async () => {
    const writes = await writesDuring(async () => (first = await reconcile()));
    expect(writes.find((each) => each.includes(" secrets/"))).to.equal("create secrets/groundwork-cluster-proxy");

    const owned = [
      "Deployment/cluster-proxy",
      "Role/cluster-proxy-addon-agent:portforward",
      "RoleBinding/cluster-proxy-addon-agent:portforward",
      ...["cluster-proxy-signer", "proxy-server-ca", ...LEAVES].map((name) => `Secret/${name}`),
      "Service/proxy-entrypoint",
      "ServiceAccount/cluster-proxy",
    ];
    expect(await contentsOf(runtime)).to.have.members([...owned, "Secret/groundwork-cluster-proxy"]);
    const { apiVersion, kind, metadata } = await configuration();
    const owner = { apiVersion, kind, name: "cluster-proxy", uid: metadata.uid, blockOwnerDeletion: true };
    for (const name of owned) {
      expect((await onHub(...name.split("/"))).metadata.ownerReferences, name).to.deep.equal([owner]);
    }
    expect(first.stderr).to.include(
      "ProxyServerCreated: ServiceAccount, Service, Secret, Role, RoleBinding, Deployment",
    );
    expect(await secretData("proxy-server-ca")).to.have.all.keys("ca.crt");
    expect(await secretData("cluster-proxy-signer")).to.have.all.keys("ca.crt", "ca.key");

    const deployment = await onHub("Deployment", "cluster-proxy");
    expect(deployment.spec.strategy.type).to.equal("Recreate");
    expect(containerOf(deployment).args).to.deep.equal([
      "--server-count=3",
      "--proxy-strategies=destHost",
      "--server-ca-cert=/etc/server-ca-pki/ca.crt",
      "--server-cert=/etc/server-pki/tls.crt",
      "--server-key=/etc/server-pki/tls.key",
      "--cluster-ca-cert=/etc/server-ca-pki/ca.crt",
      "--cluster-cert=/etc/agent-pki/tls.crt",
      "--cluster-key=/etc/agent-pki/tls.key",
      "--tls-min-version=VersionTLS12",
    ]);
  });

  it("reports the same conditions in the status and in the exports", async () => {
    const { status } = await configuration();
    expect(status.lastObservedGeneration).to.equal(1);
    expect(status.conditions.map(({ lastTransitionTime: _, ...rest }) => rest)).to.deep.equal(first.exports.conditions);
    const expiry = new Date((await certificateIn("proxy-client")).validTo).toISOString().slice(0, 19);
    expect(status.conditions.map(({ type, status, message }) => `${type} ${status} ${message}`))
      .to.have.length(4)
      .and.include("ProxyServerDeployed True Replicas: 3")
      .and.include(`ProxyClientSecretSigned True Expiry:${expiry.replace("T", " ")} +0000 UTC`);
    expect(first.exports).to.deep.include({
      proxyEndpoint: `proxy-entrypoint.${NS}:8090`,
      caCertificate: (await secretData("proxy-server-ca"))["ca.crt"],
      clientSecretRef: { name: "proxy-client", namespace: NS },
      pending: [],
    });
  });

  it("writes nothing on a second run, and neither plan nor status finds anything", async () => {
    let runs;
    const all = () => Promise.all(["reconcile", "plan", "status"].map((command) => succeed(command, input())));
    expect(await writesDuring(async () => (runs = await all()))).to.be.empty;
    expect(runs[0].exports).to.deep.equal(first.exports);
    expect(runs[2].stdout).to.include("proxy-client");
  });

  it("admits proxy-client as a client, and not agent-server", async () => {
    expect(await admits("proxy-client")).to.equal(true);
    expect(await admits("agent-server")).to.equal("INVALID_PURPOSE");
  });

  it("lets the agents' group forward ports in its namespace only", async () => {
    const allowed = async (namespace) => {
      const resourceAttributes = { namespace, verb: "create", resource: "pods", subresource: "portforward" };
      const spec = { user: "an-agent", groups: ["open-cluster-management:cluster-proxy"], resourceAttributes };
      const review = await runtime.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec });
      return review.status.allowed;
    };
    await eventually(() => allowed(NS));
    expect(await Promise.all(["default", ""].map(allowed))).to.deep.equal([false, false]);
  });

  it("repairs a hand edit and a deleted signer, with the same key", async () => {
    const signer = await secretData("cluster-proxy-signer");
    await runtime.delete("Secret", `${NS}/cluster-proxy-signer`);
    await runtime.patch("Service", `${NS}/proxy-entrypoint`, { spec: { selector: { app: "other" } } });
    await reconcile();
    expect(await secretData("cluster-proxy-signer")).to.deep.equal(signer);
    expect((await onHub("Service", "proxy-entrypoint")).spec.selector).to.not.have.property("app");
  });

  it("reissues three leaves for a new name, keeps the CA and changes the pod template", async () => {
    const read = () =>
      Promise.all([serialsOfLeaves(), secretData("cluster-proxy-signer"), onHub("Deployment", "cluster-proxy")]);
    const [serials, signer, deployment] = await read();
    await reconcile({ additionalSANs: ["extra.example.test"] });
    const after = await read();
    expect(after[0].filter((serial) => serials.includes(serial))).to.be.empty;
    expect(after[1]).to.deep.equal(signer);
    expect(after[2].spec.template).to.not.deep.equal(deployment.spec.template);
    for (const name of LEAVES) expect((await certificateIn(name)).subjectAltName).to.include("DNS:extra.example.test");
  });

  it("changes --server-count with the replicas, and keeps the Service's address", async () => {
    const { clusterIP } = (await onHub("Service", "proxy-entrypoint")).spec;
    await reconcile({ additionalSANs: ["extra.example.test"], server: { replicas: 2 } });
    expect(containerOf(await onHub("Deployment", "cluster-proxy")).args).to.include("--server-count=2");
    expect((await onHub("Service", "proxy-entrypoint")).spec.clusterIP).to.equal(clusterIP);
    expect((await configuration()).status.lastObservedGeneration).to.equal(3);
  });

  it("refuses to run beside the add-on manager", async () => {
    const { spec } = await onHub("Deployment", "cluster-proxy");
    const metadata = { name: "cluster-proxy-addon-manager", namespace: "default" };
    await runtime.create({ apiVersion: "apps/v1", kind: "Deployment", metadata, spec: { ...spec, replicas: 0 } });
    let runs;
    const both = () => Promise.all(["reconcile", "delete"].map((command) => groundwork(command, input())));
    expect(await writesDuring(async () => (runs = await both()))).to.be.empty;
    for (const { code, stderr } of runs) {
      expect(code).to.equal(1);
      expect(stderr).to.include("Deployment/default/cluster-proxy-addon-manager");
    }
  });
});
