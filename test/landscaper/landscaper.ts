// The programs in LANDSCAPER_BIN_DIR, with the runtime cluster as their own.
import { chmodSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Program } from "../bed/daemon/program.ts";
import { reset, runtime, temporaryFolder } from "../bed/index.ts";
import { ctr } from "../node/bed/images.ts";
import { loadGroundwork, loadImages } from "../node/bed/index.ts";
import { Registry } from "./registry.ts";

export const DEPLOYER_NAMESPACE = "ls-system";
export const GROUNDWORK_IMAGE = "registry.example/groundwork:0.1.0";
const binary = (name) => resolve(process.env.LANDSCAPER_BIN_DIR, name);

/** The deployer's containers are always pulled. The node has their layers, so the registry needs only the manifest. */
async function offerImage(registry, name, caFile) {
  const image = `${registry.imageHost}/${name}:1`;
  const tmp = temporaryFolder();
  chmodSync(tmp, 0o1777);
  await loadImages({
    tags: [image],
    files: { [`/${name}`]: binary(name), "/etc/ssl/certs/ca-certificates.crt": caFile, "/tmp": tmp },
  });
  const [digest] = (await ctr("images", "list", `name==${image}`)).match(/sha256:\w+/);
  registry.tag(name, "1", Buffer.from(await ctr("content", "get", digest)));
  return { image };
}

async function start(registry, programs) {
  const folder = temporaryFolder();
  const file = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
  const env = {
    KUBECONFIG: file("kubeconfig", runtime.adminKubeconfig),
    SSL_CERT_FILE: file("ca.crt", registry.ca.crt),
    MY_POD_NAMESPACE: DEPLOYER_NAMESPACE,
    HOME: folder,
    TMPDIR: folder,
  };
  const run = (title, name, config, more) => {
    const program = new Program(binary(name), join(process.env.BED_DIR, `${title}.log`));
    program.start([`--config=${file(`${title}.json`, JSON.stringify(config))}`], { ...env, ...more });
    programs.push(program);
    return program;
  };
  const landscaper = {
    apiVersion: "config.landscaper.gardener.cloud/v1alpha1",
    kind: "LandscaperConfiguration",
    useOCMLib: true,
    deployerManagement: { disable: true },
    lsDeployments: { deploymentsNamespace: DEPLOYER_NAMESPACE, lsHealthCheckName: "health" },
  };
  const deployer = (name) => ({
    apiVersion: `${name}.deployer.landscaper.gardener.cloud/v1alpha1`,
    kind: "Configuration",
    controller: { workers: 5 },
  });

  await runtime.namespace(DEPLOYER_NAMESPACE);
  // It installs the CRDs that the others need, and then gives each namespace a Context.
  const central = run("landscaper-central", "landscaper-controller", landscaper, {
    LANDSCAPER_MODE: "central-landscaper",
  });
  const initContainer = await offerImage(registry, "container-deployer-init", env.SSL_CERT_FILE);
  const waitContainer = await offerImage(registry, "container-deployer-wait", env.SSL_CERT_FILE);
  await central.until(async () => (await runtime.list("Context")).length > 0);
  run("landscaper-main", "landscaper-controller", landscaper);
  run("helm-deployer", "helm-deployer-controller", deployer("helm"));
  run("container-deployer", "container-deployer-controller", {
    ...deployer("container"),
    namespace: DEPLOYER_NAMESPACE,
    useOCMLib: true,
    initContainer,
    waitContainer,
    defaultImage: { image: GROUNDWORK_IMAGE },
  });
}

/** Runs a Landscaper on fresh clusters around the tests of this suite. Gives its registry and its programs. */
export function useLandscaper(prepare = reset) {
  const registry = new Registry();
  const programs = [];
  before(async () => {
    await prepare();
    await Promise.all([registry.start(), loadGroundwork([GROUNDWORK_IMAGE])]);
    await start(registry, programs);
  });
  after(async () => {
    await Promise.all(programs.map((program) => program.stop()));
    registry.stop();
  });
  return { registry, programs };
}
