import { X509Certificate } from "node:crypto";
import { expect } from "chai";
import { load } from "js-yaml";
import {
  eventually,
  groundwork,
  hosted,
  passes,
  reset,
  runtime,
  sharedPath,
  succeed,
  writesDuring,
} from "../../bed/index.ts";
import { CONTROLLER, HOOKS, KUBECONFIGS, NS, PROFILES, SERVING, WEBHOOK } from "./installation.ts";
import { clientOf, example, hooks, input, machineDeploymentCrd, profile } from "./installation.ts";
import { reconcile, standInWebhook, template } from "./installation.ts";

const NAME = "operating-system-manager";
const owned = [
  ...[CONTROLLER, WEBHOOK].map((key) => [runtime, "Deployment", key]),
  [runtime, "Service", WEBHOOK],
  [runtime, "ServiceAccount", `${NS}/kubermatic-${NAME}`],
  [runtime, "ConfigMap", `${NS}/ca-bundle`],
  ...[SERVING, ...KUBECONFIGS, `${NS}/cloud-credentials`].map((key) => [runtime, "Secret", key]),
  ...["kube-system", "kube-public", "default", "cloud-init-settings"].flatMap((namespace) =>
    ["Role", "RoleBinding"].map((kind) => [hosted, kind, `${namespace}/${NAME}`]),
  ),
  ...[`system:kubermatic-${NAME}`, `kubermatic:${NAME}-webhook`].flatMap((name) =>
    ["ClusterRole", "ClusterRoleBinding"].map((kind) => [hosted, kind, name]),
  ),
  [hosted, "MutatingWebhookConfiguration", HOOKS],
  [hosted, "ValidatingWebhookConfiguration", HOOKS],
];
const existing = async () => {
  const live = await Promise.all(owned.map(([cluster, kind, key]) => cluster.get(kind, key)));
  return owned.filter((_, index) => live[index]).map(([, kind, key]) => `${kind}/${key}`);
};

describe("operating-system-manager, from the example to its deletion", () => {
  const { apiServerHost: _, ...fromExample } = load(example("imports.yaml")).operatingSystemManager;
  const block = { ...fromExample, caBundle: undefined };
  const crds = sharedPath("reference/crds");
  let first, order, realCrd;

  before(async () => {
    await reset();
    await runtime.namespace(NS, {
      "pod-security.kubernetes.io/enforce": "restricted",
      "pod-security.kubernetes.io/warn": "restricted",
    });
    await runtime.putSecret(`${NS}/ca`, { "ca.crt": hosted.clientCa.crt, "ca.key": hosted.clientCa.key });
    await hosted.installCrd(machineDeploymentCrd);
    await hosted.create({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "cluster-info", namespace: "kube-public" },
    });
    if (crds)
      for (const file of ["profiles", "configs"]) await hosted.installCrd(`${crds}/operatingsystem${file}.yaml`);
    realCrd = await hosted.get("CustomResourceDefinition", PROFILES);
  });

  it("plans and renders without a write or a secret", async () => {
    const writes = await writesDuring(async () => {
      const [plan, render] = await Promise.all([groundwork("plan", input(block)), succeed("render", input(block))]);
      expect(plan.code).to.equal(3);
      expect(plan.stdout).to.contain(`Deployment/${WEBHOOK}`).and.contain("Issue the webhook's serving certificate");
      expect(render.stdout).to.contain("kind: ValidatingWebhookConfiguration");
      expect(plan.stdout + render.stdout).to.not.contain(btoa("replace-with-the-secret"));
    });
    expect(writes).to.eql([]);
  });

  it("creates every object in its cluster, the hooks last", async () => {
    order = await writesDuring(async () => (first = await reconcile(block)));
    expect(await existing()).to.have.length(owned.length);
    const firstOf = (resource) => order.findIndex((each) => each.includes(` ${resource}`));
    expect(order.findLastIndex((each) => each.includes(" deployments/"))).to.be.below(
      Math.min(firstOf("mutating"), firstOf("validating")),
    );
    expect(order.indexOf(`patch secrets/${NAME}-webhook-serving-cert`)).to.be.within(0, firstOf("deployments"));

    const base = `https://${NAME}-webhook.${NS}.svc.cluster.local.`;
    expect((await hooks()).map(({ clientConfig, failurePolicy }) => `${failurePolicy} ${clientConfig.url}`)).to.eql(
      ["mutate-v1alpha1-machinedeployment", "operatingsystemprofile", "operatingsystemconfig"].map(
        (path) => `Fail ${base}/${path}`,
      ),
    );
    const serving = new X509Certificate((await runtime.secretData(SERVING))["tls.crt"]);
    expect(serving.subjectAltName).to.contain(`DNS:${new URL(base).host}`);
    expect(first.exports).to.deep.include({
      webhookURL: base,
      webhookCABundle: hosted.clientCa.crt,
      clusterDNS: "10.240.16.10",
      pending: [],
    });
    expect(new Date(first.exports.certificateExpiry.webhookServing)).to.eql(new Date(serving.validTo));
    expect(first.stderr + JSON.stringify(first.exports)).to.not.match(/replace-with-the|PRIVATE KEY|warn/i);
    if (realCrd) expect(await hosted.get("CustomResourceDefinition", PROFILES)).to.eql(realCrd);
  });

  it("writes nothing the second time, and reports health", async () => {
    const writes = await writesDuring(async () => {
      expect((await reconcile(block)).exports).to.eql(first.exports);
      const [status] = await Promise.all([succeed("status", input(block)), succeed("plan", input(block))]);
      expect(status.stdout).to.contain("controller's client certificate").and.contain("v1.11.3");
    });
    expect(writes).to.eql([]);
  });

  it("gives each kubeconfig its own user and no more than its rights", async () => {
    const [controller, webhook] = await Promise.all(KUBECONFIGS.map(clientOf));
    const user = async (client) =>
      (await client.request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {})).status.userInfo.username;
    const code = async (client, path) => (await client.raw("GET", path)).status;
    expect([await user(controller), await user(webhook)]).to.eql([NAME, `${NAME}-webhook`]);
    await eventually(
      passes(async () => {
        expect(await code(controller, "/apis/cluster.k8s.io/v1alpha1/machinedeployments")).to.equal(200);
        expect(await code(controller, "/api/v1/namespaces/kube-public/configmaps/cluster-info")).to.equal(200);
        expect(await code(webhook, "/apis/operatingsystemmanager.k8c.io/v1alpha1/operatingsystemprofiles")).to.equal(
          200,
        );
      }),
    );
    expect(await code(controller, "/api/v1/nodes")).to.equal(403);
    expect(await code(webhook, "/api/v1/namespaces/kube-system/secrets")).to.equal(403);
  });

  it("passes the restricted pod security level without a warning", async () => {
    for (const key of [CONTROLLER, WEBHOOK]) {
      const { spec } = await runtime.get("Deployment", key);
      const copy = { apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "copy" }, spec };
      const send = () => runtime.raw("POST", `/apis/apps/v1/namespaces/${NS}/deployments?dryRun=All`, copy);
      const { status, headers } = await send();
      expect([status, headers.warning]).to.eql([201, undefined]);
      delete spec.template.spec.initContainers[0].securityContext;
      expect((await send()).headers.warning).to.contain("restricted");
    }
  });

  it("repairs hand edits, and keeps its certificates", async () => {
    const before = await hooks();
    await hosted.patch("ValidatingWebhookConfiguration", HOOKS, [
      {
        op: "replace",
        path: "/webhooks/0/clientConfig",
        value: { url: "https://127.0.0.1:1/x", caBundle: btoa(hosted.ca.crt) },
      },
    ]);
    await hosted.delete("ClusterRoleBinding", `system:kubermatic-${NAME}`);
    expect((await groundwork("status", input(block))).code).to.equal(3);
    expect([...new Set(await writesDuring(() => reconcile(block)))]).to.eql([
      `patch clusterrolebindings/system:kubermatic-${NAME}`,
      `patch validatingwebhookconfigurations/${HOOKS}`,
    ]);
    expect(await hooks()).to.eql(before);
  });

  it("has the API server send reviews to webhook.url, and fails closed", async () => {
    const webhook = await standInWebhook();
    try {
      const [wrapped] = (await template(CONTROLLER)).spec.containers;
      await reconcile({ ...block, webhook: { url: webhook.url }, waitForApiServer: false });
      const {
        containers: [direct],
        initContainers,
      } = (await template(CONTROLLER)).spec;
      expect(JSON.parse(wrapped.args.at(-1))).to.eql({ command: direct.command[0], args: direct.args });
      expect([direct.command.length, initContainers]).to.eql([1, undefined]);

      webhook.present(await runtime.secretData(SERVING));
      await eventually(() => hosted.create(profile("mine")));
      expect(webhook.reviews).to.include("/operatingsystemprofile mine");
    } finally {
      await webhook.stop();
    }
    expect((await hosted.create(profile("another")).catch((error) => error)).message).to.contain(
      "failed calling webhook",
    );
  });

  it("deletes the hooks first, leaves CRDs, profiles and the CA, and can be repeated", async () => {
    const writes = await writesDuring(() => succeed("delete", input(block)));
    const objects = writes.filter((each) => !each.includes("groundwork"));
    expect(objects.slice(0, 2).every((each) => each.endsWith(HOOKS))).to.equal(true);
    expect(await existing()).to.eql([]);
    await succeed("delete", input(block));
    expect(await hosted.get("OperatingSystemProfile", "kube-system/mine")).to.be.an("object");
    expect(await runtime.secretData(`${NS}/ca`)).to.have.keys("ca.crt", "ca.key");
  });

  it("deletes the CRDs on request, once the loss of their objects is confirmed", async () => {
    const request = input({ ...block, deleteCRDs: true });
    const { code, stderr } = await groundwork("delete", request);
    expect([code, stderr.includes("OperatingSystemProfile/kube-system/mine")], stderr).to.deep.equal([1, true]);
    await succeed(["delete", "--confirm", /loss-\w+/.exec(stderr)[0]], request);
    expect(await hosted.get("CustomResourceDefinition", PROFILES)).to.equal(undefined);
  });
});
