import { posix } from "node:path";
import { expect } from "chai";
import { ROLES } from "../../../../src/components/gardener/control-plane/programs/index.ts";
import { merged } from "../../../bed/merged.ts";
import { kubeconfig } from "../../imports/sample.ts";
import { apiServer, apiServerPods, build, configOf, readExample, virtual } from "../inputs.ts";

const full = { base: readExample("full.yaml") };
const dnsCredentials = { "internal-domain-internal-example-com": { key: "YQ==" } };
const buildFull = (material = {}) => build({}, { ...full, material: { dnsCredentials, ...material } });

describe("Gardener's workloads", () => {
  it("mount every file that a flag or a configuration names", async () => {
    const { pod, container, config, get } = await buildFull();
    for (const role of ROLES) {
      const files = container(role).volumeMounts.flatMap(({ name, mountPath }) => {
        const { secret, configMap } = pod(role).spec.volumes.find((volume) => volume.name === name);
        const source = get(
          secret ? `Secret/garden/${secret.secretName}` : `ConfigMap/garden/${configMap?.name}`,
          "runtime",
        );
        return [mountPath, ...Object.keys(source?.data ?? {}).map((key) => posix.join(mountPath, key))];
      });
      const named = JSON.stringify([container(role).args, role === "apiserver" || config(role)]).match(/\/etc\/[^"]+/g);
      expect(files, role).to.include.members(named);
    }
  });

  const serving = { crt: "other", key: "other", trust: "other" };
  const changes = [
    ["the API server's certificate", { apiServer: serving }, ["apiserver"]],
    ["the admission controller's certificate", { admissionController: serving }, ["admission-controller"]],
    ["the etcd credentials", { etcd: { ca: "etcd CA", crt: "other", key: "other" } }, ["apiserver"]],
    ["the encryption configuration", { encryptionConfiguration: "other" }, ["apiserver"]],
    ["the kubeconfigs", { kubeconfigs: Object.fromEntries(ROLES.map((role) => [role, "other"])) }, ROLES],
    ["a trust bundle", { apiServer: { crt: "API server certificate", key: "API server key", trust: "other" } }, []],
  ];
  for (const [what, material, rolled] of changes) {
    it(`roll ${rolled.join(", ") || "nothing"} on a change of ${what}`, async () => {
      const before = await buildFull();
      const after = await buildFull(material);
      const changed = ROLES.filter((role) => JSON.stringify(before.pod(role)) !== JSON.stringify(after.pod(role)));
      expect(changed).to.deep.equal(rolled);
    });
  }

  it("stay the same when the imports are reordered", async () => {
    const reversed = (value) =>
      value?.constructor === Object
        ? Object.fromEntries(
            Object.entries(value)
              .reverse()
              .map(([key, field]) => [key, reversed(field)]),
          )
        : value;
    const { desired } = await build({}, { base: reversed(full.base), material: { dnsCredentials } });
    expect(desired).to.deep.equal((await buildFull()).desired);
  });

  it("keep a dollar sign in a flag from the kubelet's expansion", async () => {
    const { flags } = await build({}, { material: { identity: "a$(HOME)" } });
    expect(flags).to.include("--cluster-identity=a$$(HOME)");
  });

  it("store the workload-identity key for good, and use it only with an issuer", async () => {
    const name = "Secret/garden/gardener-apiserver-workload-identity-signing-key";
    const without = await build();
    expect(
      without.desired.filter(({ ownership }) => ownership === "kept").map(({ object }) => object.metadata.name),
    ).to.have.members(["garden", "gardener-apiserver-encryption-config", without.get(name).metadata.name]);
    expect(JSON.stringify(without.pod("apiserver"))).not.to.include("workload-identity");

    const { flags, get } = await build(apiServer({ workloadIdentity: { issuer: "https://issuer.test" } }));
    expect(flags).to.include("--workload-identity-token-issuer=https://issuer.test");
    expect(get("ConfigMap/gardener-system-public/gardener-info").data.gardenerAPIServer).to.include(
      "workloadIdentityIssuerURL: https://issuer.test",
    );
  });

  const ownVolume = {
    additionalVolumes: [{ name: "logs" }],
    additionalVolumeMounts: [{ name: "logs", mountPath: "/logs" }],
  };
  for (const [path, pods, writable] of [
    [undefined, {}, ["/var/lib"]],
    ["/logs/a/audit.log", ownVolume, ["/logs"]],
    ["/logs-2/audit.log", ownVolume, ["/logs-2", "/logs"]],
    ["-", {}, []],
  ]) {
    it(`can write an audit log to ${path ?? "the default path"} on a read-only root`, async () => {
      const { container } = await build(merged(apiServer({ audit: { log: { path } } }), apiServerPods(pods)));
      const { volumeMounts, securityContext } = container("apiserver");
      expect(securityContext.readOnlyRootFilesystem).to.equal(true);
      expect(volumeMounts.filter(({ readOnly }) => !readOnly).map(({ mountPath }) => mountPath)).to.deep.equal(
        writable,
      );
    });
  }

  it("outlast the shutdown delay", async () => {
    const { pod } = await build(apiServer({ shutdownDelayDuration: "1m" }));
    expect(pod("apiserver").spec.terminationGracePeriodSeconds).to.equal(75);
  });

  it("lower a default request to a limit below it", async () => {
    const { container } = await build(apiServerPods({ resources: { limits: { cpu: "50m", memory: "1Gi" } } }));
    expect(container("apiserver").resources.requests).to.deep.equal({ cpu: "50m", memory: "100Mi" });
  });

  it("follow a moved port with Service and probes, and a renamed Lease with RBAC", async () => {
    const { get, container } = await build(
      configOf("gardenerScheduler", {
        server: { healthProbes: { port: 8000 }, metrics: { port: 9000 } },
        leaderElection: { resourceName: "lock" },
      }),
    );
    expect(container("scheduler").readinessProbe.httpGet.port).to.equal(8000);
    expect(get("Service/garden/gardener-scheduler").spec.ports[0].targetPort).to.equal(9000);
    expect(get("ClusterRole/gardener.cloud:system:scheduler").rules.at(-1).resourceNames).to.deep.equal(["lock"]);
  });

  it("pull from the overriding registry", async () => {
    const { container } = await buildFull();
    expect(container("scheduler").image).to.equal("mirror.example.invalid/releases/gardener/scheduler:v1.149.3");
  });

  it("have no VerticalPodAutoscaler where none is served", async () => {
    expect((await buildFull()).names).to.include("VerticalPodAutoscaler/garden/gardener-controller-manager-vpa");
    expect((await buildFull({ vpaServed: false })).names.join()).not.to.include("VerticalPodAutoscaler");
  });

  it("leave out all of a disabled admission controller", async () => {
    const { desired } = await build(merged(virtual, { gardenerAdmissionController: { enabled: false } }));
    expect(JSON.stringify(desired)).not.to.include("admission-controller");
  });
});

describe("the programs' credentials for a virtual garden", () => {
  const keys = ["apiServer", "controllerManager", "scheduler", "admissionController"];
  const withCredentials = (credentials, options) => build(merged(virtual, { virtualGarden: { credentials } }), options);
  const subjects = ({ get }) =>
    get("ClusterRoleBinding/gardener.cloud:system:scheduler").subjects.map(({ kind, name }) => `${kind} ${name}`);

  it("are a projected token, whose user holds the rights", async () => {
    const users = Object.fromEntries(keys.map((key) => [key, { user: `runtime:${key}` }]));
    const built = await withCredentials({ type: "projectedToken", audience: "garden", ...users });
    expect(subjects(built)).to.deep.equal(["User runtime:scheduler"]);
    expect(built.get("ServiceAccount/garden/gardener-scheduler", "second")).to.equal(undefined);
    expect(built.pod("scheduler").spec.volumes.at(-1).projected.sources).to.deep.equal([
      { serviceAccountToken: { path: "token", audience: "garden", expirationSeconds: 43_200 } },
    ]);
  });

  it("are one program's own kubeconfig, beside token Secrets for the others", async () => {
    const scheduler = { user: "me", kubeconfig: JSON.stringify(kubeconfig()) };
    const { settings, names } = await withCredentials({ scheduler });
    expect(settings.programs.scheduler.access).to.deep.equal({ type: "kubeconfig", ...scheduler });
    expect(names.filter((name) => name.endsWith("-token"))).to.have.length(3);
  });

  it("keep an adopted subject bound", async () => {
    const own = { kind: "ServiceAccount", namespace: "garden", name: "gardener-scheduler" };
    const material = { subjects: { scheduler: [own, { kind: "User", name: "old" }] } };
    const built = await withCredentials({}, { material });
    expect(subjects(built)).to.deep.equal(["ServiceAccount gardener-scheduler", "User old"]);
  });

  it("may share an account, with a warning and no object twice", async () => {
    const shared = { deploymentConfiguration: { serviceAccountName: "shared" } };
    const { names, warnings } = await build(merged(virtual, { gardenerScheduler: shared, gardenerAPIServer: shared }));
    expect(names.filter((name) => name.includes("/shared"))).to.have.length(3);
    expect(warnings.join()).to.include("each program gets the other's rights");
  });
});
