import { expect } from "chai";
import {
  HOST,
  ZONE,
  apartFrom,
  checksumOf,
  configMap,
  daemonSet,
  deployment,
  disruptionBudget,
  mount,
  nearTo,
  scratchMount,
  secret,
  secretVolume,
  tolerate,
  waitingForApiServer,
} from "../../../src/manifests/index.ts";

const metadata = { name: "toy", namespace: "toys" };
const matchLabels = { app: "toy" };
const certificate = secret({ name: "toy-tls", namespace: "toys" }, { "tls.crt": "a certificate" });
const settings = configMap({ name: "toy-settings", namespace: "toys" }, { colour: "red" });
const main = { name: "toy", image: "toy:1" };

const templateOf = (pod) => deployment({ metadata, matchLabels, pod: { containers: [main], ...pod } }).spec.template;
const mounting = (mounts, pod) => templateOf({ containers: [{ ...main, mounts }], ...pod });

describe("the workload builder", () => {
  it("makes a restricted Deployment, with volume, mount and checksum from one declaration", () => {
    const pod = { containers: [{ ...main, mounts: [mount(certificate, "/tls")] }] };
    expect(deployment({ metadata, matchLabels, pod })).to.deep.equal({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: {
        selector: { matchLabels },
        template: {
          metadata: { labels: matchLabels, annotations: { "checksum/secret-toy-tls": checksumOf(certificate) } },
          spec: {
            securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } },
            containers: [
              {
                ...main,
                securityContext: {
                  allowPrivilegeEscalation: false,
                  readOnlyRootFilesystem: true,
                  capabilities: { drop: ["ALL"] },
                },
                volumeMounts: [{ name: "toy-tls", mountPath: "/tls", readOnly: true }],
              },
            ],
            volumes: [{ name: "toy-tls", secret: { secretName: "toy-tls" } }],
          },
        },
      },
    });
  });

  it("gives a DaemonSet the same pod, and the fields of its own kind", () => {
    const updateStrategy = { type: "OnDelete" };
    const { kind, spec } = daemonSet({ metadata, matchLabels, updateStrategy, pod: { containers: [main] } });
    expect(kind).to.equal("DaemonSet");
    expect(spec).to.deep.equal({ updateStrategy, selector: { matchLabels }, template: templateOf({}) });
  });

  it("leaves out what is undefined or an empty list, and keeps zero and false", () => {
    const unset = { restricted: false, tolerations: [], affinity: undefined, containers: [{ ...main, env: [] }] };
    const pod = { ...unset, automountServiceAccountToken: false };
    expect(deployment({ metadata, matchLabels, replicas: 0, strategy: undefined, pod }).spec).to.deep.equal({
      replicas: 0,
      selector: { matchLabels },
      template: {
        metadata: { labels: matchLabels },
        spec: { automountServiceAccountToken: false, containers: [main] },
      },
    });
  });

  it("lets no label or annotation displace the selector or a checksum", () => {
    const given = { labels: { app: "other", team: "a" }, annotations: { "checksum/secret-toy-tls": "x", note: "b" } };
    expect(mounting([mount(certificate, "/tls")], given).metadata).to.deep.equal({
      labels: { app: "toy", team: "a" },
      annotations: { "checksum/secret-toy-tls": checksumOf(certificate), note: "b" },
    });
  });

  it("lays a security context over the restricted one, also in init containers", () => {
    const { spec } = templateOf({ runAs: 7, initContainers: [{ ...main, securityContext: { privileged: false } }] });
    expect(spec.securityContext).to.include({ runAsNonRoot: true, runAsUser: 7, runAsGroup: 7, fsGroup: 7 });
    expect(spec.initContainers[0].securityContext).to.include({ privileged: false, readOnlyRootFilesystem: true });
  });

  it("puts all mounted objects under one annotation on request", () => {
    const mounts = [mount(certificate, "/tls"), scratchMount("tmp", "/tmp"), mount(settings, "/etc/toy")];
    const { annotations } = mounting(mounts, { checksumAnnotation: "all" }).metadata;
    expect(annotations).to.deep.equal({ all: checksumOf(certificate, settings) });
  });

  it("renames a volume and its files", () => {
    const options = { volume: "settings", files: { colour: "colour.txt" }, optional: true };
    const { spec } = mounting([mount(settings, "/etc/toy", options)]);
    const items = [{ key: "colour", path: "colour.txt" }];
    expect(spec.volumes).to.deep.equal([
      { name: "settings", configMap: { name: "toy-settings", optional: true, items } },
    ]);
    expect(spec.containers[0].volumeMounts[0].name).to.equal("settings");
  });

  it("lists a shared volume once, and the pod's own volumes last", () => {
    const mounts = [mount(certificate, "/tls"), scratchMount("tmp", "/tmp")];
    const initContainers = [{ ...main, mounts: [scratchMount("tmp", "/out")] }];
    const { spec } = mounting(mounts, {
      initContainers,
      volumes: [secretVolume("unmounted"), secretVolume("toy-tls")],
    });
    expect(spec.volumes.map(({ name }) => name)).to.deep.equal(["tmp", "unmounted", "toy-tls"]);
    expect(spec.initContainers[0].volumeMounts).to.deep.equal([{ name: "tmp", mountPath: "/out" }]);
  });

  it("lets no other volume of the same name replace a mounted one", () => {
    const { spec } = mounting([mount(certificate, "/tls")], { volumes: [{ name: "toy-tls", emptyDir: {} }] });
    expect(spec.volumes).to.deep.equal([secretVolume("toy-tls"), { name: "toy-tls", emptyDir: {} }]);
  });

  it("holds a pod back until an API server is healthy", () => {
    const pod = { containers: [{ ...main, command: ["/toy"], args: ["-v"], mounts: [mount(certificate, "/tls")] }] };
    const { spec } = templateOf(waitingForApiServer(pod, { image: "prober:1", host: "api.example" }));
    expect(spec.containers[0].args).to.include.members([
      "https://api.example/healthz",
      '{"command":"/toy","args":["-v"]}',
    ]);
    expect(spec.initContainers[0].securityContext).to.deep.equal(spec.containers[0].securityContext);
    expect(spec.volumes.map(({ name }) => name)).to.deep.equal(["toy-tls", "http-prober-bin"]);
  });
});

describe("the placement of pods", () => {
  const term = (topologyKey) => ({ labelSelector: { matchLabels }, topologyKey });

  it("spreads a workload's own pods, unless a constraint selects others", () => {
    const others = { topologyKey: HOST, labelSelector: { matchLabels: { app: "other" } } };
    const { spec } = templateOf({ topologySpreadConstraints: [{ topologyKey: ZONE }, others] });
    expect(spec.topologySpreadConstraints).to.deep.equal([term(ZONE), others]);
  });

  it("keeps pods apart, or together, as strictly as asked", () => {
    expect(apartFrom(matchLabels, { required: [HOST], preferred: [ZONE] }).podAntiAffinity).to.deep.equal({
      requiredDuringSchedulingIgnoredDuringExecution: [term(HOST)],
      preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: term(ZONE) }],
    });
    expect(nearTo(matchLabels, { preferred: [HOST], weight: 1 }).podAffinity).to.deep.equal({
      preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm: term(HOST) }],
    });
  });

  it("tolerates a taint for good, or for a time", () => {
    const toleration = { key: "lost", operator: "Exists", effect: "NoExecute" };
    expect(tolerate("NoExecute", ["lost"])).to.deep.equal([toleration]);
    expect(tolerate("NoExecute", ["lost"], 0)).to.deep.equal([{ ...toleration, tolerationSeconds: 0 }]);
  });

  it("lets no unready pod block a drain", () => {
    expect(disruptionBudget(metadata, matchLabels, { maxUnavailable: 1 }).spec).to.deep.equal({
      maxUnavailable: 1,
      selector: { matchLabels },
      unhealthyPodEvictionPolicy: "AlwaysAllow",
    });
  });
});
