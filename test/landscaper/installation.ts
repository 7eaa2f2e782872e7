import { expect } from "chai";
import { load } from "js-yaml";
import { eventually, passes, runtime } from "../bed/index.ts";
import { GROUNDWORK_IMAGE } from "./landscaper.ts";

const apiVersion = "landscaper.gardener.cloud/v1alpha1";
export const RUN_TIMEOUT_MS = 15 * 60_000;

/** An Installation of one of our blueprints, alone in the namespace `namespace`. */
export class Installation {
  #landscaper;
  #spec;

  constructor(landscaper, blueprint, namespace) {
    this.#landscaper = landscaper;
    this.blueprint = blueprint;
    this.namespace = namespace;
  }

  /** Publishes the blueprint beside the descriptor's images, and makes a Target of each cluster, by import. */
  async prepare(descriptor, { furtherTargets = {}, dataObjects = {}, exports = [] } = {}) {
    const { registry } = this.#landscaper;
    const { namespace, blueprint } = this;
    const { name, version, resources } = (typeof descriptor === "string" ? load(descriptor) : descriptor).component;
    const images = Object.fromEntries(resources.map(({ name, access }) => [name, access.imageReference]));
    const root = { componentName: `example.com/landscape/${blueprint}`, version: "v1.0.0" };
    registry.publish({ name, version, images });
    registry.publish({
      name: root.componentName,
      version: root.version,
      blueprint,
      images: { groundwork: GROUNDWORK_IMAGE },
      componentReferences: [{ name: blueprint, componentName: name, version }],
    });

    await runtime.putSecret(`${namespace}/runtime-access`, { kubeconfig: runtime.kubeconfig });
    const targets = Object.entries({
      runtimeCluster: { secretRef: { name: "runtime-access", key: "kubeconfig" } },
      ...furtherTargets,
    });
    for (const [name, access] of targets) {
      const spec = { ...access, type: "landscaper.gardener.cloud/kubernetes-cluster" };
      await runtime.apply({ apiVersion, kind: "Target", metadata: { namespace, name: name.toLowerCase() }, spec });
    }
    for (const [name, data] of Object.entries(dataObjects)) {
      await runtime.apply({ apiVersion, kind: "DataObject", metadata: { namespace, name: name.toLowerCase() }, data });
    }
    const byDataRef = (name) => ({ name, dataRef: name.toLowerCase() });
    await this.until(async () => (await this.list("Context")).length > 0);
    this.#spec = {
      componentDescriptor: { ref: { ...root, repositoryContext: registry.repositoryContext } },
      blueprint: { ref: { resourceName: "blueprint" } },
      imports: {
        targets: targets.map(([name]) => ({ name, target: name.toLowerCase() })),
        data: Object.keys(dataObjects).map(byDataRef),
      },
      exports: { data: exports.map(byDataRef) },
    };
  }

  /** Waits for as long as a run may take, unless one of Landscaper's programs ends. */
  until(check) {
    const alive = () => Promise.all(this.#landscaper.programs.map((program) => program.until(() => true)));
    return eventually(() => alive().then(check), { timeout: RUN_TIMEOUT_MS, interval: 1000 });
  }

  list = (kind) => runtime.list(kind, { namespace: this.namespace });
  get = () => runtime.get("Installation", `${this.namespace}/${this.blueprint}`);

  /** The deploy item of the deployer `container` or `helm`. */
  async item(deployer) {
    return (await this.list("DeployItem")).find(({ spec }) => spec.type.endsWith(`/${deployer}`));
  }

  /** Asks for a run with these values. Gives its `phase`, and as `told` all that Landscaper says of it. */
  async reconcile(importDataMappings) {
    const before = (await this.get())?.status?.jobID;
    const annotations = { "landscaper.gardener.cloud/operation": "reconcile" };
    const metadata = { namespace: this.namespace, name: this.blueprint, annotations };
    await runtime.apply({ apiVersion, kind: "Installation", metadata, spec: { ...this.#spec, importDataMappings } });
    const { phase, lastError } = await this.until(async () => {
      const { status } = await this.get();
      return status.jobID !== before && status.jobIDFinished === status.jobID && status;
    });
    const items = (await this.list("DeployItem")).map(({ status }) => [status.lastError, status.providerStatus]);
    return { phase, lastError, told: JSON.stringify([lastError, items]) };
  }

  async succeed(values) {
    const { phase, told } = await this.reconcile(values);
    expect(phase, `${this.blueprint}: ${told}`).to.equal("Succeeded");
  }

  annotate(name, value) {
    const annotations = { [`landscaper.gardener.cloud/${name}`]: value };
    return runtime.patch("Installation", `${this.namespace}/${this.blueprint}`, { metadata: { annotations } });
  }

  reaches = (phase) => this.until(async () => (await this.get()).status.phase === phase);
  delete = () => runtime.delete("Installation", `${this.namespace}/${this.blueprint}`);
  remove = () => this.delete().then(() => this.gone());

  gone() {
    return this.until(
      passes(async () => {
        const left = await this.get();
        if (left) throw new Error(`the Installation stays: ${JSON.stringify(left.status)}`);
      }),
    );
  }
}

/** What is left in the runtime cluster of the deletion Jobs and their Helm releases. */
export async function deletionObjects() {
  const kinds = ["Job", "Secret", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"];
  const names = async (kind) => (await runtime.list(kind)).map(({ metadata }) => `${kind}/${metadata.name}`);
  return (await Promise.all(kinds.map(names))).flat().filter((name) => /[/.]delete-[a-z-]+-[0-9a-f]{8}/.test(name));
}
