import { expect } from "chai";
import { eventually, groundwork, passes, reset, runtime, succeed } from "../../bed/index.ts";
import {
  clusterOperator,
  conditions,
  deployment,
  inputFor,
  installKinds,
  namesOf,
  ns,
  recorded,
  settled,
} from "./fixtures.ts";

const K = "--cloud-config=$(CLOUD_CONFIG)";
const B = "--bind-address=127.0.0.1";
const N = "--cluster-name=$(OCP_INFRASTRUCTURE_NAME)";
const closed = "--secure-port=0";
const named = { OCP_INFRASTRUCTURE_NAME: "demo-x7k2p" };
const usual = { CLOUD_CONFIG: "/etc/kubernetes-cloud-config/cloud.conf" };
const ibmMounts = { "/etc/ibm": "cloud-conf", "/etc/vpc": "ibm-cloud-credentials" };
const token = { "/var/run/secrets/openshift/serviceaccount": "token for openshift" };

// Each `may` is an account, a verb, a resource and, where it matters, a namespace and a name.
const variants = {
  AWS: {
    program: "aws /bin/aws-cloud-controller-manager aws 200m 50Mi",
    flags: [K, "-v=2", closed],
    env: usual,
    mounts: { "/etc/kubernetes-cloud-config": "cloud-conf cloud.conf" },
    policies: 1,
    may: [
      `${ns}:cloud-controller-manager create serviceaccounts/token kube-system`,
      `${ns}:cloud-node-manager patch nodes/status`,
    ],
  },
  Azure: {
    program: "azure /bin/azure-cloud-controller-manager azure 200m 50Mi",
    flags: [K, "--v=3", "--concurrent-service-syncs=10", "--controllers=*,-cloud-node", B, N, closed],
    env: { ...usual, ...named },
    mounts: { "/etc/kubernetes-cloud-config": "empty", "/etc/azure/credentials": "azure-cloud-credentials", ...token },
    policies: 2,
    may: [`${ns}:cloud-controller-manager watch endpointslices.discovery.k8s.io`],
    nodeManager: { flags: ["--enable-deprecated-beta-topology-labels"], source: { "/etc/cloud-config": "host" } },
  },
  AzureStack: {
    program: "azure /bin/azure-cloud-controller-manager azure 200m 50Mi",
    flags: [K, "--v=6", "--controllers=*,-cloud-node", B, N, closed],
    env: {
      CLOUD_CONFIG: "/etc/cloud-config/cloud.conf",
      AZURE_ENVIRONMENT_FILEPATH: "/etc/cloud-config-original/endpoints.conf",
      ...named,
    },
    mounts: { "/etc/cloud-config": "empty", "/etc/cloud-config-original": "cloud-conf cloud.conf endpoints.conf" },
    may: ["kube-system:azure-cloud-provider update leases.coordination.k8s.io kube-system aks-managed-resource-locker"],
    nodeManager: {
      flags: ["--use-instance-metadata=false", K, "--v=6"],
      source: { "/tmp/cloud-config": "cloud-conf cloud.conf endpoints.conf" },
    },
  },
  GCP: {
    program: "gcp /bin/gcp-cloud-controller-manager gce 200m 128Mi",
    flags: [K, "--v=3", "--concurrent-service-syncs=10", "--controllers=*,-nodeipam", B, N, closed],
    env: { ...usual, ...named, GOOGLE_APPLICATION_CREDENTIALS: "/etc/cloud-sa/service_account.json" },
    mounts: { "/etc/kubernetes-cloud-config": "cloud-conf cloud.conf", "/etc/cloud-sa": "gcp-ccm-cloud-credentials" },
    policies: 1,
    may: ["kube-system:cloud-provider update services/status"],
  },
  IBMCloud: {
    program: "ibm /bin/ibm-cloud-controller-manager ibm 75m 60Mi",
    flags: ["--cloud-config=/etc/ibm/cloud.conf", "--profiling=false", "--v=2", B],
    env: { VPCCTL_CLOUD_CONFIG: "/etc/ibm/cloud.conf", VPCCTL_PUBLIC_ENDPOINT: "false" },
    mounts: ibmMounts,
    probe: { host: "127.0.0.1" },
  },
  PowerVS: {
    program: "powervs /bin/ibm-cloud-controller-manager ibm 75m 60Mi",
    flags: ["--cloud-config=/etc/ibm/cloud.conf", "--profiling=false", "--v=2"],
    env: { VPCCTL_CLOUD_CONFIG: "/etc/ibm/cloud.conf", ENABLE_VPC_PUBLIC_ENDPOINT: "true" },
    mounts: ibmMounts,
    probe: {},
  },
  OpenStack: {
    program: "openstack /usr/bin/openstack-cloud-controller-manager openstack 200m 50Mi",
    flags: [K, "--v=1", "--feature-gates=CloudControllerManagerWebhook=true", B, N, closed],
    env: { CLOUD_CONFIG: "/etc/openstack/config/cloud.conf", ...named },
    mounts: {
      "/etc/openstack/config": "cloud-conf cloud.conf",
      "/etc/openstack/secret": "openstack-cloud-credentials clouds.yaml",
    },
    tolerations: ["CriticalAddonsOnly"],
    may: ["kube-system:cloud-controller-manager patch services"],
  },
  VSphere: {
    program: "vsphere /bin/vsphere-cloud-controller-manager vsphere 200m 128Mi",
    flags: [
      K,
      "--v=3",
      "--controllers=*",
      "--feature-gates=CloudControllerManagerWebhook=true",
      B,
      N,
      closed,
      '--node-labels="$(ADDITIONAL_NODE_LABELS)"',
    ],
    env: {
      ...usual,
      ...named,
      VSPHERE_SECRET_NAMESPACE: ns,
      VSPHERE_SECRET_NAME: "vsphere-cloud-credentials",
      ENABLE_ALPHA_DUAL_STACK: "true",
      ADDITIONAL_NODE_LABELS: "node.openshift.io/platform-type=vsphere",
    },
    mounts: { "/etc/kubernetes-cloud-config": "cloud-conf cloud.conf" },
    may: [`watch secrets ${ns}`, "patch nodes/status", "list services", `create leases.coordination.k8s.io ${ns}`].map(
      (what) => `kube-system:vsphere-cloud-controller-manager ${what}`,
    ),
  },
  Nutanix: {
    program: "nutanix /bin/nutanix-cloud-controller-manager nutanix 200m 128Mi",
    flags: ["--cloud-config=/etc/cloud/nutanix_config.json", "--v=3", "--controllers=*", N, closed],
    env: {
      ...named,
      NUTANIX_SECRET_NAMESPACE: ns,
      NUTANIX_SECRET_NAME: "nutanix-credentials",
      POD_NAMESPACE: "metadata.namespace",
    },
    mounts: { "/etc/cloud": "cloud-conf nutanix_config.json" },
    may: [`kube-system:cloud-provider-nutanix list configmaps ${ns}`, "kube-system:cloud-provider-nutanix patch nodes"],
  },
};

const commonFlags = [
  "--use-service-account-credentials=true",
  "--configure-cloud-routes=false",
  "--leader-elect=true",
  "--leader-elect-lease-duration=137s",
  "--leader-elect-renew-deadline=107s",
  "--leader-elect-retry-period=26s",
  `--leader-elect-resource-namespace=${ns}`,
  "--tls-min-version=VersionTLS13",
];
const commonMounts = {
  "/etc/kubernetes": "host",
  "/etc/pki/ca-trust/extracted/pem": "ccm-trusted-ca tls-ca-bundle.pem",
};

const commandOf = ({ command }) =>
  command[2]
    .split("exec ")[1]
    .trim()
    .split(/[\s\\]+/);

function mountsOf({ volumeMounts }, { volumes }) {
  const describe = ({ configMap, secret, hostPath, projected }) => {
    if (hostPath) return "host";
    if (projected) return `token for ${projected.sources[0].serviceAccountToken.audience}`;
    const { name, secretName, items = [] } = configMap ?? secret ?? { name: "empty" };
    // A workload that another platform has left gets its changed configuration as a copy.
    return [(name ?? secretName).replace(/-[0-9a-f]{8}$/, ""), ...items.map(({ path }) => path)].join(" ");
  };
  return Object.fromEntries(
    volumeMounts.map((mount) => [mount.mountPath, describe(volumes.find(({ name }) => name === mount.name))]),
  );
}

async function allowed(question) {
  const [account, verb, what, namespace, name] = question.split(" ");
  const [, resource, subresource, group] = /^(\w+)(?:\/(\w+))?(?:\.(.+))?$/.exec(what);
  const resourceAttributes = { verb, resource, subresource, group, namespace, name };
  const spec = { user: `system:serviceaccount:${account}`, resourceAttributes };
  const review = { apiVersion: "authorization.k8s.io/v1", kind: "SubjectAccessReview", metadata: {}, spec };
  return (await runtime.create(review)).status.allowed;
}

function expectController({ spec: { replicas, strategy, template } }, expected) {
  const [prefix, binary, provider, cpu, memory] = expected.program.split(" ");
  const pod = template.spec;
  const [container] = pod.containers;
  expect([replicas, strategy.type, pod.hostNetwork]).to.deep.equal([2, "Recreate", true]);
  expect(pod.nodeSelector).to.deep.equal({ "node-role.kubernetes.io/master": "" });
  expect(container.image).to.equal(`registry.example/openshift/origin-${prefix}-cloud-controller-manager:4.22`);
  expect(commandOf(container)[0]).to.equal(binary);
  expect(commandOf(container).slice(1)).to.have.members([
    `--cloud-provider=${provider}`,
    ...commonFlags,
    ...expected.flags,
  ]);
  const env = container.env.map(({ name, value, valueFrom }) => [name, value ?? valueFrom.fieldRef.fieldPath]);
  expect(Object.fromEntries(env)).to.deep.equal(expected.env);
  expect(container.resources).to.deep.equal({ requests: { cpu, memory } });
  expect(mountsOf(container, pod)).to.deep.equal({ ...commonMounts, ...expected.mounts });
  expect(pod.tolerations.filter(({ effect }) => effect !== "NoSchedule").map(({ key }) => key)).to.deep.equal(
    expected.tolerations ?? ["node.kubernetes.io/unreachable", "node.kubernetes.io/not-ready"],
  );
  const { probe } = expected;
  expect(container.livenessProbe?.httpGet).to.deep.equal(
    probe && { ...probe, path: "/healthz", port: 10258, scheme: "HTTPS" },
  );
  expect(pod.terminationGracePeriodSeconds).to.equal(probe ? 90 : 30);
}

describe("the cloud controller manager's platforms", () => {
  // One cluster goes through them all, so each test also shows that nothing of the platform before is left.
  before(async () => {
    await reset();
    await installKinds();
  });

  let earlierGrants = [];
  for (const [variant, expected] of Object.entries(variants)) {
    it(`deploys ${variant}, and a repeat writes nothing`, async () => {
      const featureGates = { CloudControllerManagerWebhook: true, VSphereMixedNodeEnv: true, Unrelated: true };
      const input = inputFor(variant, { featureGates, tls: { profile: "Modern" } });
      const [prefix] = expected.program.split(" ");
      const type = variant.replace("AzureStack", "Azure");
      const { exports, requests } = await recorded(() => succeed("reconcile", input));

      const applies = requests.filter(({ verb, resource }) => verb !== "delete" && resource === "deployments");
      expect(applies).not.to.be.empty;
      for (const { uri } of applies) expect(uri).to.include("fieldValidation=Strict");
      expect(exports).to.deep.include({ platform: type, deployed: true, version: "4.22.0", repaired: [], pending: [] });
      expect(await namesOf("Deployment")).to.deep.equal([exports.workloads.deployment]);
      expectController(await deployment(prefix), expected);
      for (const kind of ["Service", "PodDisruptionBudget"]) {
        expect(await namesOf(kind)).to.deep.equal([`${type.toLowerCase()}-cloud-controller-manager`]);
      }
      for (const kind of ["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"]) {
        expect(await namesOf(kind, {})).to.have.length(expected.policies ?? 0);
      }

      const daemonSets = await runtime.list("DaemonSet", { namespace: ns });
      expect(daemonSets).to.have.length(expected.nodeManager ? 1 : 0);
      for (const pod of daemonSets.map(({ spec }) => spec.template.spec)) {
        const { flags, source } = expected.nodeManager;
        const start = ["/bin/azure-cloud-node-manager", "--node-name=$(NODE_NAME)", "--wait-routes=false"];
        expect(commandOf(pod.containers[0])).to.deep.equal([...start, ...flags]);
        expect(mountsOf(pod.initContainers[0], pod)).to.include({
          ...source,
          "/etc/azure/credentials": "azure-cloud-credentials",
        });
      }

      // The authorizer reads roles from a cache.
      await eventually(
        passes(async () => {
          for (const question of expected.may ?? []) expect(await allowed(question), question).to.equal(true);
          for (const question of earlierGrants) expect(await allowed(question), question).to.equal(false);
        }),
      );
      earlierGrants = variant === "AWS" ? [] : (expected.may ?? []);
      expect(await conditions()).to.deep.equal(settled);
      expect((await recorded(() => succeed("reconcile", input))).writes).to.be.empty;
    });
  }

  for (const type of ["None", "External"]) {
    it(`deploys no workload on ${type}, and is available`, async () => {
      const input = inputFor(type, { releaseVersion: type });
      // After another platform, nearly everything goes.
      const { confirmation } = JSON.parse((await groundwork(["plan", "--output=json"], input)).stdout);
      const { exports } = await succeed(
        ["reconcile", ...(confirmation ? ["--confirm", confirmation.code] : [])],
        input,
      );
      expect(exports).to.deep.include({ platform: type, deployed: false, workloads: {}, checksums: {} });
      expect(await namesOf("Deployment")).to.be.empty;
      expect(await conditions()).to.deep.equal(settled);
      expect((await clusterOperator()).status.versions).to.deep.equal([{ name: "operator", version: type }]);
    });
  }
});
