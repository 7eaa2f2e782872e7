import { X509Certificate } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { load } from "js-yaml";
import { DAY_MS, issueAuthority, issueLeaf } from "../../../src/pki/index.ts";
import {
  Client,
  eventually,
  hosted,
  runtime,
  startGroundwork,
  succeed,
  temporaryFolder,
  writesDuring,
} from "../../bed/index.ts";
import { KEY, NAME, NAMESPACE, STANDALONE, input, livePod, liveStatus, setScene } from "./scene.ts";

const FIVE_KINDS = ["Deployment", "ServiceAccount", "Role", "RoleBinding", "PodMonitor"];
const BINARY = "/usr/bin/control-plane-operator";
const INFRA_KUBECONFIG = "clusters: [{ name: infra, cluster: { server: 'https://infra.example' } }]\n";

/** Most checks look only at the objects, and need not wait for the pod. */
const apply = (...args) => succeed(["reconcile", "--no-wait"], input(...args));
const base64 = (text) => Buffer.from(text).toString("base64");

async function accountMay(verb, group, fullResource) {
  const [resource, subresource] = fullResource.split("/");
  const { status } = await runtime.create({
    apiVersion: "authorization.k8s.io/v1",
    kind: "SubjectAccessReview",
    metadata: {},
    spec: {
      user: `system:serviceaccount:${NAMESPACE}:${NAME}`,
      resourceAttributes: { namespace: NAMESPACE, verb, group, resource, subresource },
    },
  });
  return status.allowed;
}

describe("the hosted-cluster-config-operator beside a HostedControlPlane", () => {
  let controlPlane, first, firstWrites;
  before(async () => {
    controlPlane = await setScene();
    firstWrites = await writesDuring(async () => (first = await succeed("reconcile", input())));
  });

  it("makes the control plane the controller of its five objects", async () => {
    const { apiVersion, kind, metadata } = controlPlane;
    const owner = { apiVersion, kind, name: "demo", uid: metadata.uid, controller: true, blockOwnerDeletion: true };
    for (const each of FIVE_KINDS) {
      expect((await runtime.get(each, KEY)).metadata.ownerReferences, each).to.deep.equal([owner]);
    }
    const [endpoint] = (await runtime.get("PodMonitor", KEY)).spec.podMetricsEndpoints;
    const relabelings = [{ action: "replace", replacement: controlPlane.spec.clusterID, targetLabel: "_id" }];
    expect(endpoint).to.deep.equal({ port: "metrics", relabelings, metricRelabelings: relabelings });
  });

  it("deploys the pod that HyperShift does", async () => {
    expect((await runtime.get("Deployment", KEY)).spec).to.deep.include({
      replicas: 1,
      revisionHistoryLimit: 2,
      strategy: { type: "Recreate" },
      selector: { matchLabels: { app: NAME } },
    });
    const { metadata, spec, operator, prober, env } = await livePod();
    expect(metadata.labels).to.deep.equal({
      app: NAME,
      "hypershift.openshift.io/control-plane-component": NAME,
      "hypershift.openshift.io/hosted-control-plane": NAMESPACE,
      "hypershift.openshift.io/need-management-kas-access": "true",
    });
    expect(spec).to.deep.include({
      serviceAccountName: NAME,
      priorityClassName: "hypershift-control-plane",
      securityContext: { runAsUser: 1001 },
    });
    expect(spec.tolerations.map(({ value }) => value)).to.deep.equal(["true", NAMESPACE]);
    expect(operator.command.join(" ")).to.equal(
      `${BINARY} ${NAME} --initial-ca-file=/etc/kubernetes/root-ca/ca.crt ` +
        "--cluster-signer-ca-file=/etc/kubernetes/cluster-signer-ca/ca.crt " +
        "--target-kubeconfig=/etc/kubernetes/kubeconfig/kubeconfig --namespace $(POD_NAMESPACE) --platform-type None " +
        "--enable-ci-debug-output=false --hosted-control-plane=demo --konnectivity-address=konnectivity.example " +
        "--konnectivity-port=8091 --oauth-address=oauth.example --oauth-port=443 --registry-overrides =",
    );
    expect(Object.entries(env)).to.deep.equal([
      ["POD_NAMESPACE", undefined],
      ["KUBE_FEATURE_WatchListClient", "false"],
      ["OPENSHIFT_RELEASE_VERSION", "4.22.0"],
      ["KUBERNETES_VERSION", "1.35.0"],
      ["OPERATE_ON_RELEASE_IMAGE", controlPlane.spec.releaseImage],
      ["OPENSHIFT_IMG_OVERRIDES", "="],
      ["HOSTED_CLUSTER_CONFIG_OPERATOR_IMAGE", operator.image],
    ]);
    expect(operator.resources).to.deep.equal({ requests: { cpu: "60m", memory: "80Mi" } });
    expect(
      [operator.livenessProbe, operator.readinessProbe].map(({ httpGet }) => httpGet.path + httpGet.port),
    ).to.deep.equal(["/healthz6060", "/readyz6060"]);
    expect(
      spec.volumes.map(({ name, secret, configMap }) => [name, secret?.secretName ?? configMap?.name]),
    ).to.deep.equal([
      ["kubeconfig", "hcco-kubeconfig"],
      ["root-ca", "root-ca"],
      ["cluster-signer-ca", "kubelet-client-ca"],
      ["openshift-config-managed-trusted-ca-bundle", "openshift-config-managed-trusted-ca-bundle"],
      ["tmp-dir", undefined],
    ]);
    expect(prober.command.slice(0, 4)).to.deep.equal([
      BINARY,
      "availability-prober",
      "--target",
      "https://kube-apiserver:6443/readyz",
    ]);
  });

  it("stores the signer before what depends on it, and exports how to reach it all", async () => {
    const order = [
      `secrets/groundwork-${NAME}`,
      "secrets/hcco-signer",
      "secrets/hcco-kubeconfig",
      `deployments/${NAME}`,
    ];
    const written = firstWrites.map((each) => each.split(" ")[1]);
    expect([...new Set(written)].filter((each) => order.includes(each))).to.deep.equal(order);
    expect(first.exports).to.deep.include({
      deploymentName: NAME,
      kubeconfigSecretRef: { name: "hcco-kubeconfig", namespace: NAMESPACE, key: "kubeconfig" },
      clientSignerCertificate: (await runtime.secretData(`${NAMESPACE}/hcco-signer`))["ca.crt"],
      externalInfra: false,
      pending: [],
    });
    expect(first.exports.missingAPIs).to.have.length(19).and.include("config.openshift.io/v1/ClusterVersion");
    expect(await liveStatus()).to.include({ Available: "True/AsExpected", version: "4.22.0", observedGeneration: 1 });
    expect((await liveStatus()).resources.map(({ kind }) => kind)).to.have.members(FIVE_KINDS.slice(1));
  });

  it("writes nothing on a second run", async () => {
    const repeat = async () => expect((await succeed("reconcile", input())).exports).to.deep.equal(first.exports);
    expect(await writesDuring(repeat)).to.be.empty;
  });

  it("lets the account patch the control plane's status but not delete Secrets, and create routes only on KubeVirt", async () => {
    await eventually(() => accountMay("patch", "hypershift.openshift.io", "hostedcontrolplanes/status"));
    expect(await accountMay("delete", "", "secrets")).to.be.false;
    expect(await accountMay("create", "route.openshift.io", "routes")).to.be.false;
    await apply({ platform: { type: "KubeVirt" } });
    await eventually(() => accountMay("create", "route.openshift.io", "routes"));
  });

  for (const [given, kubevirt, expected] of [
    ["both its kubeconfig and its namespace", { infraKubeconfig: INFRA_KUBECONFIG, infraNamespace: "vms" }, true],
    ["only its kubeconfig", { infraKubeconfig: INFRA_KUBECONFIG }, false],
    ["only its namespace", { infraNamespace: "vms" }, false],
  ]) {
    it(`${expected ? "uses" : "does not use"} an external KubeVirt cluster with ${given}`, async () => {
      // The Secret is pruned only once no pod reads it.
      const { exports } = await succeed("reconcile", input({ platform: { type: "KubeVirt", kubevirt } }));
      const { spec, operator } = await livePod();
      const path = "/etc/kubernetes/kubevirt-infra-kubeconfig";
      expect([
        exports.externalInfra,
        spec.volumes.some(({ secret }) => secret?.secretName === "kubevirt-infra-credentials"),
        operator.volumeMounts.some(({ mountPath, readOnly }) => mountPath === path && readOnly),
        operator.command.includes(`--kubevirt-infra-kubeconfig=${path}/kubeconfig`),
        (await runtime.secretData(`${NAMESPACE}/kubevirt-infra-credentials`))?.kubeconfig === INFRA_KUBECONFIG,
      ]).to.deep.equal(Array(5).fill(expected));
    });
  }

  it("picks controllers and port 2040 on IBMCloud, and requires 18 APIs in place of 19 without Ingress", async () => {
    const required = ({ prober }) => prober.command.filter((each) => each.startsWith("--required-api="));
    expect(required(await livePod())).to.have.length(19);
    await apply({ platform: { type: "IBMCloud" }, disabledCapabilities: ["Ingress"] });
    const pod = await livePod();
    expect(pod.operator.command).to.include(
      "--controllers=controller-manager-ca,resources,inplaceupgrader,drainer,hcpstatus",
    );
    expect(pod.prober.command).to.include("https://kube-apiserver:2040/readyz");
    expect((await runtime.secretData(`${NAMESPACE}/hcco-kubeconfig`)).kubeconfig).to.include(
      "https://kube-apiserver:2040",
    );
    expect(required(pod))
      .to.have.length(18)
      .and.not.include("--required-api=operator.openshift.io,v1,IngressController");
  });

  it("overrides registries by the longest whole prefix, whatever the order of the maps", async () => {
    const pairs = [
      ["quay.io", "mirror.example"],
      ["quay.io/team", "team.example/ocp"],
    ];
    const mirrors = ["b.example", "a.example"];
    const overrides = (order) => ({
      registryOverrides: Object.fromEntries(order(pairs)),
      imageRegistryOverrides: Object.fromEntries(order(pairs).map(([source]) => [source, order(mirrors)])),
    });
    const matching = { [NAME]: "quay.io/team/a:1", "availability-prober": "quay.io/teammate/a:1" };
    await apply(
      overrides((list) => list),
      matching,
    );
    const { operator, prober, env } = await livePod();
    expect([operator.image, prober.image]).to.deep.equal(["team.example/ocp/a:1", "mirror.example/teammate/a:1"]);
    expect(operator.command.at(-1)).to.equal("quay.io=mirror.example,quay.io/team=team.example/ocp");
    expect(env.OPENSHIFT_IMG_OVERRIDES).to.equal(
      "quay.io=a.example,quay.io=b.example,quay.io/team=a.example,quay.io/team=b.example",
    );

    const reversed = overrides((list) => list.toReversed());
    const writes = await writesDuring(() => apply(reversed, matching));
    expect(writes.filter((each) => each.includes("deployments"))).to.be.empty;

    const others = { [NAME]: "quay.io:5000/a:1", "availability-prober": "quay.io.example.com/a:1" };
    expect(Object.values((await apply(reversed, others)).exports.images)).to.have.members(Object.values(others));
  });

  it("keeps requests edited on the live Deployment until the imports change them, and repairs an edited command", async () => {
    await apply({ resources: { requests: { cpu: 0.5 } } });
    const { command } = (await livePod()).operator;
    const container = "/spec/template/spec/containers/0";
    await runtime.patch("Deployment", KEY, [
      { op: "replace", path: `${container}/resources/requests`, value: { cpu: "250m", memory: "1Gi" } },
      { op: "add", path: `${container}/command/-`, value: "--edited" },
    ]);
    await apply({ resources: { requests: { cpu: 0.5 } } });
    expect((await livePod()).operator).to.deep.include({
      command,
      resources: { requests: { cpu: "250m", memory: "1Gi" } },
    });

    await succeed("reconcile", input({ resources: { requests: { cpu: 1.5 } } }));
    expect((await livePod()).operator.resources.requests).to.deep.equal({ cpu: "1500m", memory: "1Gi" });
    expect(await writesDuring(() => apply({ resources: { requests: { cpu: 1.5 } } }))).to.be.empty;
  });

  it("takes over a Deployment with the older selector of two labels, in place", async () => {
    const { apiVersion, kind, spec } = await runtime.get("Deployment", KEY);
    const selector = { matchLabels: { app: NAME, "hypershift.openshift.io/control-plane-component": NAME } };
    await runtime.delete("Deployment", KEY);
    const older = await runtime.create({
      apiVersion,
      kind,
      metadata: { name: NAME, namespace: NAMESPACE },
      spec: { ...spec, selector },
    });
    await apply();
    const taken = await runtime.get("Deployment", KEY);
    expect(taken.metadata).to.include({ uid: older.metadata.uid }).and.have.property("ownerReferences");
    expect(taken.spec.selector).to.deep.equal(selector);
  });

  it("changes the config hash with root-ca, and when it renews a certificate that has 29 days left", async () => {
    const hashes = [(await livePod()).hash];
    await runtime.patch("ConfigMap", `${NAMESPACE}/root-ca`, { data: { "ca.crt": hosted.ca.crt + runtime.ca.crt } });
    await apply();
    hashes.push((await livePod()).hash);

    // The signer must be as old as the certificate that it signs.
    const spec = {
      commonName: "system:hosted-cluster-config",
      organizations: ["kubernetes", "system:serviceaccounts:openshift"],
      usages: ["clientAuth"],
      validityMs: 365 * DAY_MS,
    };
    const then = new Date(Date.now() - 336 * DAY_MS);
    const clientSigner = await issueAuthority({ commonName: "old", validityMs: 3650 * DAY_MS }, then);
    const aged = await issueLeaf(spec, clientSigner, then);
    await apply({ pki: { clientSigner } });
    hashes.push((await livePod()).hash);
    await runtime.patch("Secret", `${NAMESPACE}/hcco-client`, {
      data: { "tls.crt": base64(aged.crt), "tls.key": base64(aged.key) },
    });

    const { stderr } = await apply({ pki: { clientSigner } });
    hashes.push((await livePod()).hash);
    expect(stderr).to.include("Renew the client certificate");
    const renewed = new X509Certificate((await runtime.secretData(`${NAMESPACE}/hcco-client`))["tls.crt"]);
    expect(Date.parse(renewed.validTo) - Date.now()).to.be.above(364 * DAY_MS);
    expect(new Set(hashes).size).to.equal(4);
  });

  it("makes a kubeconfig that administers the hosted cluster once its API server trusts the exported signer", async () => {
    const { exports, stderr } = await apply({ apiServerURL: hosted.server });
    expect(stderr).to.include("the operator cannot sign in until");
    const bundle = join(temporaryFolder(), "client-ca.crt");
    writeFileSync(bundle, hosted.clientCa.crt + exports.clientSignerCertificate);
    await hosted.restartApiServer([`--client-ca-file=${bundle}`]);

    const { clusters, users } = load((await runtime.secretData(`${NAMESPACE}/hcco-kubeconfig`)).kubeconfig);
    const decode = (text) => Buffer.from(text, "base64").toString();
    const client = new Client({
      server: clusters[0].cluster.server,
      ca: decode(clusters[0].cluster["certificate-authority-data"]),
      crt: decode(users[0].user["client-certificate-data"]),
      key: decode(users[0].user["client-key-data"]),
    });
    const { status } = await client.create({
      apiVersion: "authentication.k8s.io/v1",
      kind: "SelfSubjectReview",
      metadata: {},
    });
    expect(status.userInfo.username).to.equal("system:hosted-cluster-config");
    expect(status.userInfo.groups).to.include.members(["kubernetes", "system:serviceaccounts:openshift"]);
    await eventually(() =>
      client.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: "by-the-operator" } }),
    );
    client.close();

    await eventually(async () => {
      const { data } = await hosted.get("ConfigMap", "kube-system/extension-apiserver-authentication");
      return data["client-ca-file"].includes(exports.clientSignerCertificate.trim());
    });
    expect((await apply({ apiServerURL: hosted.server })).stderr).not.to.include("cannot sign in");
  });

  it("deletes its own objects, leaves the control plane and the root-ca that it found, and can do so again", async () => {
    await succeed("delete", input());
    for (const kind of [...FIVE_KINDS, "ControlPlaneComponent"])
      expect(await runtime.get(kind, KEY), kind).to.be.undefined;
    expect(await hosted.get("ClusterRoleBinding", "hcco-cluster-admin")).to.be.undefined;
    const names = async (kind) =>
      (await runtime.list(kind, { namespace: NAMESPACE })).map(({ metadata }) => metadata.name);
    expect([...(await names("Secret")), ...(await names("Lease"))]).to.be.empty;
    expect((await names("ConfigMap")).filter((name) => name !== "kube-root-ca.crt")).to.deep.equal(["root-ca"]);
    expect(await names("HostedControlPlane")).to.deep.equal(["demo"]);
    expect(await writesDuring(() => succeed("delete", input()))).to.be.empty;
  });
});

describe("the roll-out of the hosted-cluster-config-operator, with no PodMonitor CRD", () => {
  it("is reported as incomplete until the Deployment's status says otherwise, and then with its version", async () => {
    await setScene(["controlplanecomponents"]);
    await runtime.pauseWorkloads();
    const run = startGroundwork("reconcile", input(STANDALONE));
    await eventually(async () => (await liveStatus()).RolloutComplete === "False/WaitingForRolloutComplete");
    expect(await liveStatus())
      .to.include({ Available: "False/NotFound" })
      .and.not.have.property("version");
    expect(run.exited).to.be.false;

    await runtime.status("Deployment", KEY, {
      observedGeneration: 1,
      replicas: 1,
      updatedReplicas: 1,
      readyReplicas: 1,
      availableReplicas: 1,
      conditions: [{ type: "Available", status: "True" }],
    });
    const { code, stderr, exports } = await run.done;
    expect(code, stderr).to.equal(0);
    const status = await liveStatus();
    expect(status).to.include({ Available: "True/AsExpected", RolloutComplete: "True/AsExpected", version: "4.22.0" });
    expect(status.resources.map(({ kind }) => kind)).not.to.include("PodMonitor");
    expect(exports.conditions.map((each) => each.status)).to.deep.equal(["True", "True"]);
  });
});
