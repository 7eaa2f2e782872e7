import { X509Certificate } from "node:crypto";
import { expect } from "chai";
import { topologies } from "../../bed/gardener/index.ts";
import { expectServing, expectWebhooksAnswer, podNames, runner } from "../../bed/gardener/installation.ts";
import { reset, runtime, targetFor } from "../../bed/index.ts";
import { grant } from "../../bed/rbac.ts";
import * as forms from "../../unit/gardener/certificate-forms.ts";
import { quotes } from "../../unit/pki/fixtures.ts";
import { api, expectRefusal, serialsOf } from "../day-two/views.ts";

const [topology] = topologies;
const { succeed, attempt } = runner(topology);

async function bySecretRef(material) {
  const { imports, secrets } = forms.referenced(material);
  await Promise.all(Object.entries(secrets).map(([name, values]) => runtime.putSecret(`pki/${name}`, values)));
  return imports;
}

const refusal = (imports) => expectRefusal(() => attempt("reconcile", imports), /\.(secretRef|crt): /, 2);

describe("Gardener's certificates in Secrets of another namespace", () => {
  describe("are refused before any write, naming field, Secret and key (D15, D17, D18):", () => {
    before(reset);

    for (const [form, fault] of Object.entries(forms.refused)) {
      it(form, async () => {
        const material = await fault.make();
        const imports = await bySecretRef(material);
        // With its CA's key at hand, Groundwork would renew an expired leaf.
        if (form === "an expired leaf") await bySecretRef({ ...material, ca: { crt: material.ca.crt } });
        const stderr = await refusal(imports);
        for (const [place, path] of forms.blamed(fault)) {
          const secret = `Secret/pki/${forms.secretName(place, fault.part)}`;
          expect(stderr).to.match(new RegExp(`${path}\\.secretRef: ${secret}, key ${fault.key}: .*${fault.says}`));
        }
        expect(quotes(stderr, material.ca.key)).to.equal(false);
      });
    }

    it("a CA Secret without a certificate", async () => {
      const material = await forms.issueAll();
      const stderr = await refusal(await bySecretRef({ ...material, ca: { key: material.ca.key } }));
      expect(stderr).to.include("Secret/pki/apiserver-ca, key ca.crt: is missing").and.not.include("PEM");
    });

    it("a Secret that Groundwork would overwrite", async () => {
      await reset();
      const name = "gardener-admission-controller-cert";
      await runtime.putSecret(`garden/${name}`, { token: "mine" });
      const internalDomain = { domain: "internal.example.test", provider: "test", secretRef: { name } };
      expect(await refusal({ internalDomain })).to.include(
        `internalDomain.secretRef: Secret/garden/${name} is one that Groundwork writes`,
      );
    });

    it("missing Secrets", async () => {
      await reset();
      const { imports, secrets } = forms.referenced(await forms.issueAll());
      const stderr = await refusal(imports);
      for (const name of Object.keys(secrets))
        expect(stderr).to.include(`secretRef: Secret/pki/${name} does not exist`);
    });

    it("an etcd Secret that may not be read (D30)", async () => {
      const { imports } = forms.referenced(await forms.issueAll());
      const { etcd } = imports.gardenerAPIServer.componentConfiguration;
      const rules = [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }];
      const readsAllButSecrets = [
        { apiGroups: [""], resources: ["namespaces", "configmaps", "services"], verbs: ["get", "list"] },
        {
          apiGroups: ["apiregistration.k8s.io", "admissionregistration.k8s.io", "rbac.authorization.k8s.io"],
          resources: ["*"],
          verbs: ["get", "list"],
        },
      ];
      await runtime.namespace("garden");
      await grant(runtime, "limited", rules, "garden");
      await grant(runtime, "limited", readsAllButSecrets);
      const runtimeCluster = targetFor(await runtime.kubeconfigFor("limited", ["audited"]));
      await expectRefusal(
        () => attempt("reconcile", { runtimeCluster, ...api({ etcd }) }),
        /get secrets in namespace pki \(etcd\)/,
      );
    });
  });

  describe("are copied into the Secrets that the pods mount:", () => {
    before(reset);

    for (const [form, make] of Object.entries(forms.accepted)) {
      it(form, async () => {
        const material = await make();
        const { stdout } = await succeed(["render", "--show-secrets", "--output=json"], await bySecretRef(material));
        const objects = JSON.parse(stdout).runtime;
        const held = (name, key) => {
          const { data } = objects.find(({ kind, metadata }) => kind === "Secret" && metadata.name === name);
          return serialsOf(Buffer.from(data[key], "base64").toString());
        };
        const { apiServer, admission, etcd } = material.leaves;
        expect(held("gardener-apiserver-cert", "gardener-apiserver.crt")).to.deep.equal(serialsOf(apiServer.crt));
        expect(held("gardener-apiserver-cert", "etcd-client.crt")).to.deep.equal(serialsOf(etcd.crt));
        expect(held("gardener-apiserver-cert", "etcd-client-ca.crt")).to.have.members(serialsOf(material.ca.crt));
        expect(held("gardener-admission-controller-cert", "tls.crt")).to.deep.equal(serialsOf(admission.crt));
      });
    }
  });

  describe("in a running installation", () => {
    let material, imports, exports;

    before(async () => {
      await reset();
      material = await forms.accepted["a chain to a root"]();
      imports = await bySecretRef(material);
      ({ exports } = await succeed("reconcile", imports));
    });

    it("are served with their intermediate, and trusted (D18)", async () => {
      await expectServing(topology);
      await expectWebhooksAnswer(topology);
    });

    it("are exported, the controller manager's too (D16)", () => {
      expect(exports.gardenerControllerManagerTLSServing).to.include(material.leaves.controllerManager);
      expect(exports.gardenerAPIServerTLSServing).to.include(material.leaves.apiServer);
    });

    it("roll the pods that use a changed Secret, and no others (D26)", async () => {
      const { leaves } = await forms.issueAll({ ca: material.ca });
      for (const [place, role] of [
        ["apiServer", "apiserver"],
        ["admission", "admission-controller"],
        ["etcd", "apiserver"],
      ]) {
        material = { ...material, leaves: { ...material.leaves, [place]: leaves[place] } };
        await bySecretRef(material);
        const before = await podNames();
        const users = await podNames(role);
        await succeed("reconcile", imports);
        const after = await podNames();
        expect(
          before.filter((name) => !after.includes(name)),
          place,
        ).to.have.members(users);
      }
    });
  });

  it("may be a CA in cert-manager's layout, which signs with its PKCS#8 key (D18)", async () => {
    await reset();
    const ca = await forms.newCa();
    await runtime.putSecret("pki/issuer", { "tls.crt": ca.crt, "tls.key": ca.key, "ca.crt": ca.crt });
    const block = { componentConfiguration: { ca: { secretRef: { namespace: "pki", name: "issuer" } } } };
    const { exports } = await succeed("reconcile", { gardenerAPIServer: block, gardenerAdmissionController: block });
    for (const name of ["APIServer", "ControllerManager", "AdmissionController"]) {
      const leaf = new X509Certificate(exports[`gardener${name}TLSServing`].crt);
      expect(leaf.verify(new X509Certificate(ca.crt).publicKey), name).to.equal(true);
    }
    await expectServing(topology);
  });
});

describe("Gardener's inline certificates", () => {
  before(reset);

  for (const form of ["an expired CA", "an expired leaf"]) {
    it(`are not replaced by a run when there is ${form} (D17)`, async () => {
      const fault = forms.refused[form];
      const { gardenerAPIServer, ...others } = forms.inline(await fault.make());
      const { ca, tls } = gardenerAPIServer.componentConfiguration;
      const stderr = await refusal({ ...others, gardenerAPIServer: { componentConfiguration: { ca, tls } } });
      for (const [, path] of forms.blamed({ ...fault, spares: "etcd" })) {
        expect(stderr).to.match(new RegExp(`${path}\\.crt: .*expired on`));
      }
    });
  }

  it("are served and trusted, as RSA in PKCS#1", async () => {
    await succeed("reconcile", forms.inline(await forms.accepted["RSA in PKCS#1"]()));
    await expectServing(topology);
    await expectWebhooksAnswer(topology);
  });
});
