import { fileURLToPath } from "node:url";
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect } from "chai";
import { load } from "js-yaml";
import { dnsAddressOf } from "../../../src/imports/kubernetes/cluster-dns.ts";
import * as osm from "../../../src/components/operating-system-manager/index.ts";
import { Findings, formatFinding } from "../../../src/imports/findings.ts";
import { loadInput } from "../../../src/imports/load.ts";
import { describeRef } from "../../../src/kube/objects.ts";
import { fingerprint } from "../../../src/pki/index.ts";
import { authority, certificate, now } from "../pki/fixtures.ts";

const example = (file) => fileURLToPath(new URL(`../../../examples/operating-system-manager/${file}`, import.meta.url));
const imports = load(readFileSync(example("imports.yaml"), "utf8"));
const ca = await authority("ca");

function read(block = {}) {
  const value = { ...imports, operatingSystemManager: { ...imports.operatingSystemManager, node: {}, ...block } };
  const source = { imports: { value }, descriptorPath: example("component-descriptor.yaml"), allow: {}, now };
  return loadInput([osm.operatingSystemManager], source);
}
const settingsFor = async (block) => (await read(block)).settings;
const inputs = { credentialsSecret: "cloud-credentials", checksum: "0" };
const controllerPod = async (block) =>
  osm.deploymentReconcilerWithoutInitWrapper(await settingsFor(block), inputs).spec.template.spec;

describe("operating-system-manager's objects", () => {
  it("passes the node settings as flags in a fixed order, with text kept as text", async () => {
    const node = {
      registryCredentialsSecret: "a/b",
      kubeletFeatureGates: { Z: false, A: true },
      noProxy: "$(HOME),b",
      httpProxy: "http://proxy",
      containerdMirrors: { "z.example": ["https://2", "https://1"], "a.example": ["https://3"] },
      nonRootDeviceOwnership: true,
      pauseImage: "pause:1",
      registryMirrors: ["m1", "m2"],
      insecureRegistries: ["i1", "i2"],
      containerRuntime: "containerd",
    };
    const [{ name, args }] = (
      await controllerPod({ node, disableDefaultProfiles: true, network: { nodeLocalDNSCache: true } })
    ).containers;
    expect(name).to.equal(osm.Name);
    expect(args).to.eql(
      `-kubeconfig /etc/kubernetes/kubeconfig/kubeconfig -health-probe-address 0.0.0.0:8085 -metrics-address 0.0.0.0:8080
      -namespace kube-system -cluster-dns 169.254.20.10 -container-runtime containerd -external-cloud-provider
      -node-insecure-registries i1,i2 -node-registry-mirrors m1,m2 -pause-image pause:1 -device-ownership-from-security-context
      -node-containerd-registry-mirrors=a.example=https://3 -node-containerd-registry-mirrors=z.example=https://2
      -node-containerd-registry-mirrors=z.example=https://1 -node-http-proxy http://proxy -node-no-proxy $$(HOME),b
      -node-kubelet-feature-gates A=true,Z=false -node-registry-credentials-secret a/b -disable-default-osps`.split(
        /\s+/,
      ),
    );
  });

  const clouds = [
    [
      { provider: "azure" },
      "AZURE_CLIENT_ID:clientID AZURE_CLIENT_SECRET:clientSecret AZURE_TENANT_ID:tenantID AZURE_SUBSCRIPTION_ID:subscriptionID",
    ],
    [
      { provider: "openstack", authURL: "https://a/$v" },
      "OS_AUTH_URL=https://a/$$v OS_USER_NAME:username OS_PASSWORD:password OS_DOMAIN_NAME:domain " +
        "OS_PROJECT_NAME:project? OS_PROJECT_ID:projectID? OS_APPLICATION_CREDENTIAL_ID:applicationCredentialID? OS_APPLICATION_CREDENTIAL_SECRET:applicationCredentialSecret?",
    ],
    [{ provider: "vsphere", endpoint: "v" }, "VSPHERE_ADDRESS=v VSPHERE_USERNAME:username VSPHERE_PASSWORD:password"],
    [{ provider: "gcp" }, "GOOGLE_SERVICE_ACCOUNT:serviceAccount"],
    [{ provider: "kubevirt" }, "KUBEVIRT_KUBECONFIG:kubeConfig"],
    [{ provider: "tinkerbell" }, "TINK_KUBECONFIG:kubeConfig"],
    [{ provider: "aws" }, ""],
  ];
  for (const [cloud, expected] of clouds) {
    it(`gives ${cloud.provider} exactly its variables, and no credential`, async () => {
      const credentials = Object.fromEntries((expected.match(/(?<=:)\w+/g) ?? []).map((key) => [key, "hush-hush"]));
      const pod = await controllerPod({ cloud: { ...cloud, credentials } });
      const show = ({ name, value, valueFrom }) =>
        value
          ? `${name}=${value}`
          : `${name}:${valueFrom.secretKeyRef.key}${valueFrom.secretKeyRef.optional ? "?" : ""}`;
      expect((pod.containers[0].env ?? []).map(show).join(" ")).to.equal(expected);
      expect(JSON.stringify(pod)).to.not.contain("hush-hush");
    });
  }

  it("wraps both programs to wait for the API server", async () => {
    const settings = await settingsFor({
      apiServerHost: "api:443",
      registryOverrides: { "registry.example": "m.example" },
      restartedAt: "noon",
    });
    const programs = [osm.deploymentReconciler, osm.webhookDeploymentReconciler].map((build) => {
      const {
        metadata,
        spec: {
          containers: [main],
          initContainers: [copy],
        },
      } = build(settings, inputs).spec.template;
      expect([...main.command, ...main.args.slice(0, -1)].join(" ")).to.equal(
        "/http-prober-bin/http-prober -endpoint https://api:443/healthz -insecure -retries 100 -retry-wait 2 -timeout 1 -command",
      );
      expect([main.image, copy.image]).to.eql([
        `m.example/kubermatic/${osm.Name}:${osm.Tag}`,
        "m.example/kubermatic/http-prober:v0.5.1",
      ]);
      expect(metadata.annotations).to.include({
        "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes": "http-prober-bin",
        "kubermatic.k8c.io/last-restart": "noon",
      });
      return JSON.parse(main.args.at(-1)).command;
    });
    expect(programs).to.eql(["/usr/local/bin/osm-controller", "/usr/local/bin/webhook"]);
  });

  it("places and sizes the controller as asked", async () => {
    const tolerations = [{ operator: "Exists" }];
    const controller = {
      replicas: 2,
      hostAntiAffinity: "required",
      tolerations,
      resources: { requests: { cpu: "1" } },
    };
    const pod = await controllerPod({ controller, imagePullSecret: "pull" });
    const {
      requiredDuringSchedulingIgnoredDuringExecution: [host],
      preferredDuringSchedulingIgnoredDuringExecution: [zone],
    } = pod.affinity.podAntiAffinity;
    expect([host.topologyKey, zone.podAffinityTerm.topologyKey]).to.eql([
      "kubernetes.io/hostname",
      "topology.kubernetes.io/zone",
    ]);
    expect(pod).to.deep.include({ tolerations, imagePullSecrets: [{ name: "pull" }] });
    expect(pod.containers[0].resources).to.eql({ requests: { cpu: "1" }, limits: { cpu: "1", memory: "512Mi" } });
    expect(await controllerPod({ controller: { replicas: 1 } })).to.not.have.property("affinity");
  });

  it("points the Service at the webhook's port, and the controller at its account", async () => {
    const settings = await settingsFor();
    const { metadata, spec } = osm.webhookDeploymentReconciler(settings, inputs).spec.template;
    const { selector, ports } = osm.serviceReconciler(settings).spec;
    expect(metadata.labels).to.eql({ ...selector, cluster: "abc" });
    expect(ports[0]).to.include({ port: 443, targetPort: spec.containers[0].ports[0].containerPort });
    expect((await controllerPod()).serviceAccountName).to.equal(osm.serviceAccountReconciler(settings).metadata.name);
  });

  it("uses the cluster's domain in the webhook's address and certificate", async () => {
    const settings = await settingsFor({ namespace: "n", clusterDomain: "corp.test" });
    const { secret } = await osm.tlsServingCertificateReconciler(settings, { ca, now });
    const host = `${osm.Name}-webhook.n.svc.corp.test.`;
    expect(settings.webhookURL).to.equal(`https://${host}`);
    expect(new X509Certificate(atob(secret.data["tls.crt"])).subjectAltName)
      .to.include(host)
      .and.not.include("local");
  });

  it("names the Service in every form, and the URL's host, in the serving certificate", async () => {
    const block = {
      namespace: "n",
      webhook: { url: "https://[fd00::1]:8443/osm/" },
      certificateValidity: "24h",
      clusterCA: { keyAlgorithm: "RSA" },
    };
    const settings = await settingsFor(block);
    const { secret } = await osm.tlsServingCertificateReconciler(settings, { ca, now });
    const { subjectAltName, validTo, publicKey } = new X509Certificate(atob(secret.data["tls.crt"]));
    expect(subjectAltName.replaceAll(`DNS:${osm.Name}-webhook`, "w")).to.equal(
      "w, w.n, w.n.svc, w.n.svc., w.n.svc.cluster.local., IP Address:FD00:0:0:0:0:0:0:1",
    );
    expect([validTo, publicKey.asymmetricKeyType, settings.webhookURL]).to.eql([
      "Jan  2 00:00:00 2030 GMT",
      "rsa",
      "https://[fd00::1]:8443/osm",
    ]);
  });

  it("lists what makes up an installation", () => {
    expect(osm.resourcesForDeletion("n").map(describeRef)).to.eql([
      `Deployment/n/${osm.Name}`,
      `Deployment/n/${osm.Name}-webhook`,
      `Service/n/${osm.Name}-webhook`,
      `ServiceAccount/n/kubermatic-${osm.Name}`,
    ]);
  });
});

describe("operating-system-manager's imports", () => {
  const addresses = {
    "10.240.16.0/20": "10.240.16.10",
    "10.240.17.77/20": "10.240.16.10",
    "192.168.0.240/28": "192.168.0.250",
    "fd02::/108": "fd02::a",
    "FD02:0:0:1::1:5/112": "fd02::1:0:0:1:a",
    "10.0.0.0/29": undefined,
    "10.0.0.0/33": undefined,
    "10.0.0.0": undefined,
    "010.0.0.0/8": undefined,
  };
  for (const [cidr, address] of Object.entries(addresses)) {
    it(`derive ${address ?? "no address"} from ${cidr}`, () => expect(dnsAddressOf(cidr)).to.equal(address));
  }

  const faults = [
    [{ network: { serviceCIDRs: ["x"] } }, "network.serviceCIDRs[0]: must be a CIDR"],
    [{ apiServerHost: "https://api" }, "apiServerHost:"],
    [{ apiServerHost: "api:99999" }, "apiServerHost: is not a valid host"],
    [{ webhook: { url: "http://a" } }, "webhook.url:"],
    [{ webhook: { url: "https://a:b" } }, "webhook.url: is not a valid URL"],
    [{ cloud: { provider: "vsphere" } }, "cloud.endpoint: is required for vsphere"],
    [{ cloud: { provider: "gcp", credentials: { key: "hush" } } }, "cloud.credentials.key: is not a key of gcp"],
    [{ cloud: { provider: "azure", credentials: { clientID: "hush" } } }, "cloud.credentials.tenantID: is required"],
    [{ node: { containerRuntime: "docker" } }, "node.containerRuntime:"],
    [
      { controller: { resources: { requests: { memory: "1Gi" } } } },
      "controller.resources: the request for memory, 1Gi, is above its limit, 512Mi",
    ],
    [{ clusterCA: { crt: ca.crt } }, "clusterCA.key: is required"],
    [{ caBundle: "junk" }, "caBundle: is not PEM"],
    [{ certificateValidity: "1s" }, "certificateValidity: must be at least"],
  ];
  for (const [block, message] of faults) {
    it(`are refused with: ${message}`, async () => {
      const error = await read(block).catch((thrown) => thrown);
      expect(error.message).to.contain(`operatingSystemManager.${message}`).and.not.contain("hush");
    });
  }

  it("may spell every absent value as an empty one", async () => {
    const node = { containerRuntime: "", httpProxy: "", noProxy: "", pauseImage: "", registryCredentialsSecret: "" };
    const cloud = { authURL: "", endpoint: "", credentials: {} };
    const empty = {
      node,
      cloud,
      webhook: { url: "" },
      caBundle: "",
      imagePullSecret: "",
      controller: { resources: {}, tolerations: [] },
    };
    expect(await controllerPod(empty)).to.eql(await controllerPod({ cloud: {}, controller: {} }));
  });

  it("have an inline CA checked by validate", async () => {
    const findings = new Findings();
    await osm.operatingSystemManager.validate(await settingsFor({ clusterCA: await certificate("leaf") }), findings);
    expect(findings.errors.map(formatFinding)[0]).to.contain("clusterCA.crt: the certificate is not a CA");
  });
});

describe("operating-system-manager's state", () => {
  async function stateAfter(observed, rotation = {}) {
    const settings = { ...(await settingsFor({})), rotation };
    const leaves = { webhookServing: {}, controllerClient: {}, webhookClient: {}, ...observed.leaves };
    const inputs = { ca: { ...ca, path: [] }, serverCA: ca.crt, hooks: [], caBundle: { ref: {} }, replaced: [] };
    const at = { now, findings: new Findings() };
    return (await osm.operatingSystemManager.decide(settings, { ...inputs, ...observed, leaves }, at)).stages[0].state;
  }

  it("finishes a rotation that was cut short, and then starts the next", async () => {
    const [old, fresh] = await Promise.all([certificate("old"), certificate("fresh")]);
    const state = { replacing: [fingerprint(old.crt)] };
    const next = async (leaves) => (await stateAfter({ state, leaves }, { rotate: true })).replacing;
    expect(await next({ webhookServing: old, webhookClient: fresh })).to.eql(state.replacing);
    expect(await next({ webhookServing: fresh })).to.eql([fingerprint(fresh.crt)]);
  });

  it("keeps all that the hooks of an installation trust, since a pod may serve what its Secret held before", async () => {
    const [former, earlier] = await Promise.all([authority("former"), authority("earlier")]);
    const leaves = { webhookServing: await certificate("leaf", { issuer: former }) };
    const hooks = [earlier.crt + former.crt, ""].map((caBundle) => ({ caBundle, url: "https://hook.example" }));
    expect((await stateAfter({ leaves, hooks })).signers).to.equal(ca.crt + earlier.crt + former.crt);
  });
});
