import { expect } from "chai";
import {
  isExternalInfraKv,
  isPaused,
} from "../../../src/components/hosted-cluster-config-operator/observe/hosted-control-plane.ts";
import { newHostedClusterConfigOperatorParams } from "../../../src/components/hosted-cluster-config-operator/observe/params.ts";
import { Findings, formatPath } from "../../../src/imports/findings.ts";
import { NAME, controlPlane, paramsWith, settingsWith } from "./fixtures.ts";

describe("the settings of the hosted-cluster-config-operator", () => {
  const faults = [
    ["apiServerURL", { apiServerURL: "http://kube-apiserver:6443" }],
    ["apiServerURL", { apiServerURL: "https://user:hunter2-secret@kube-apiserver" }],
    ["apiServerURL", { apiServerURL: "https://kube-apiserver:99999" }],
    ["releaseImage", { releaseImage: "$(POD_NAMESPACE)" }],
    ["konnectivity.address", { konnectivity: { address: "https://konnectivity.example" } }],
    ["konnectivity.address", { konnectivity: { address: "konnectivity.example:443" } }],
    ["oauth.port", { oauth: { address: "oauth.example", port: 65536 } }],
    ["platform.type", { platform: { type: "Kubevirt" } }],
    ["platform.kubevirt.infraKubeconfig", { platform: { kubevirt: { infraKubeconfig: "/home/me/hunter2-secret" } } }],
    ["pki.rootCA", { pki: { rootCA: "not a certificate" } }],
    ["pki.clientSigner.crt", { pki: { clientSigner: { key: "hunter2-secret" } } }],
    ["pki.client.validity", { pki: { client: { validity: "1m" } } }],
    ["pki.clientSigner.validity", { pki: { clientSigner: { validity: "1m" } } }],
    ["pki.clientSigner.secretRef", { pki: { clientSigner: { secretRef: { name: "hcco-client" } } } }],
    ["additionalTrustBundle", { additionalTrustBundle: "/etc/ssl/bundle.pem" }],
    ["registryOverrides", { registryOverrides: { "a.example,b.example": "c.example" } }],
    ["registryOverrides", { registryOverrides: { "a.example": "b.example=c" } }],
    ["imageRegistryOverrides", { imageRegistryOverrides: { "a.example": ["b.example,c.example"] } }],
    ["versions.kubernetes", { versions: { openshift: "4.22.0" } }],
  ];
  for (const [path, fields] of faults) {
    it(`refuses ${JSON.stringify(fields)} at its path`, async () => {
      const error = await settingsWith(fields).catch((thrown) => thrown);
      expect(error.message).to.include(`hostedClusterConfigOperator.${path}`).and.not.include("hunter2");
    });
  }

  it("takes empty strings as absent", async () => {
    const empty = {
      platform: { type: "", kubevirt: { infraNamespace: "", infraKubeconfig: "" } },
      pki: { rootCA: "", kubeletClientCA: "" },
      releaseImage: "",
      apiServerURL: "",
      additionalTrustBundle: "",
      restartedAt: "",
    };
    expect(await paramsWith(empty)).to.deep.equal(await paramsWith({}));
  });
});

describe("newHostedClusterConfigOperatorParams", () => {
  const tolerating = (key) => [{ key, operator: "Exists" }];
  const live = controlPlane(
    {
      controlPlaneReleaseImage: "registry.example/release:4.22.1",
      capabilities: { disabled: ["Console"] },
      labels: { team: "a", tier: "gold" },
      nodeSelector: { pool: "planes" },
      tolerations: tolerating("theirs"),
    },
    {
      "hypershift.openshift.io/restart-date": "monday",
      "hypershift.openshift.io/control-plane-priority-class": "urgent",
      "hypershift.openshift.io/debug-deployments": `etcd,${NAME}`,
    },
  );

  it("fills in from the HostedControlPlane", async () => {
    expect(await paramsWith({}, live)).to.deep.include({
      platform: "AWS",
      releaseImage: "registry.example/release:4.22.0",
      controlPlaneReleaseImage: "registry.example/release:4.22.1",
      disabledCapabilities: ["Console"],
      priorityClass: "urgent",
      restartedAt: "monday",
      replicas: 0,
    });
  });

  it("lets the imports win", async () => {
    const scheduling = { priorityClass: "", labels: { team: "b" }, tolerations: tolerating("ours") };
    const fields = { platform: { type: "IBMCloud" }, disabledCapabilities: [], restartedAt: "friday", scheduling };
    expect(await paramsWith(fields, live)).to.deep.include({
      platform: "IBMCloud",
      apiServerURL: "https://kube-apiserver:2040",
      disabledCapabilities: [],
      priorityClass: "",
      restartedAt: "friday",
      labels: { team: "b", tier: "gold" },
      nodeSelector: { pool: "planes" },
      tolerations: [...tolerating("theirs"), ...tolerating("ours")],
    });
  });

  it("has no owner without a HostedControlPlane, and asks for all that it would have given", async () => {
    const findings = new Findings();
    const params = newHostedClusterConfigOperatorParams(await settingsWith(), undefined, findings);
    expect(params.owner).to.be.empty;
    expect(findings.errors.map(({ path }) => formatPath(path.slice(1)))).to.deep.equal([
      "platform.type",
      "releaseImage",
    ]);
  });

  it("warns of a request override that it cannot read, and takes the rest", async () => {
    const findings = new Findings();
    const annotations = { [`resource-request-override.hypershift.openshift.io/${NAME}.${NAME}`]: "cpu, memory=1Gi" };
    const { requestOverrides } = await paramsWith({}, controlPlane({}, annotations), findings);
    expect(requestOverrides[NAME]).to.deep.equal({ memory: "1Gi" });
    expect(findings.warnings[0].message).to.include('"cpu" is ignored');
  });
});

describe("a HostedControlPlane", () => {
  const infraKubeConfigSecret = { name: "infra", key: "kubeconfig" };
  for (const [credentials, external] of [
    [undefined, false],
    [{ infraNamespace: "vms" }, false],
    [{ infraKubeConfigSecret, infraNamespace: "" }, false],
    [{ infraKubeConfigSecret, infraNamespace: "vms" }, true],
  ]) {
    it(`isExternalInfraKv is ${external} for ${JSON.stringify(credentials)}, whatever the platform`, () => {
      expect(isExternalInfraKv(controlPlane({ platform: { type: "AWS", kubevirt: { credentials } } }))).to.equal(
        external,
      );
    });
  }

  it("is paused by `true` or by a time to come", () => {
    const values = [undefined, "false", "true", "2030-01-01T00:00:00Z", "2020-01-01T00:00:00Z"];
    const paused = values.map((pausedUntil) => isPaused(controlPlane({ pausedUntil }), new Date("2026-01-01")));
    expect(paused).to.deep.equal([false, false, true, true, false]);
  });
});
