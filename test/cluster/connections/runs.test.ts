import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "chai";
import { gardenerDescriptor, gardenerImports } from "../../bed/gardener/index.ts";
import { entryPoint } from "../../bed/groundwork.ts";
import { eventually, garden, groundwork, kubeconfigText, reset, runtime, succeed, targetFor } from "../../bed/index.ts";
import { projectRoot } from "../../bed/layout.ts";
import * as osm from "../operating-system-manager/installation.ts";
import { extensions, shoot } from "./cases/plugins.ts";
import { administrator, HIDDEN, presenting, Scene } from "./scene.ts";

const HOUR_MS = 3_600_000;
const linesWith = (text, part) => text.split("\n").filter((line) => line.includes(part));

describe("connections, in whole runs", () => {
  let scene;
  before(reset);
  beforeEach(() => (scene = new Scene()));
  afterEach(() => scene.close());

  it("init keeps the extension that a login plugin needs", async () => {
    scene.plugin(undefined, { provideClusterInfo: true });
    scene.set({ extensions });
    const kubeconfig = scene.file("kubeconfig", scene.kubeconfig);
    const { folder } = await succeed([
      "init",
      "--kubeconfig",
      kubeconfig,
      "--version=v1.149.3",
      "--etcd-url=http://etcd:2379",
    ]);
    await succeed([
      "delete",
      `--imports=${folder}/imports.yaml`,
      `--component-descriptor=${folder}/component-descriptor.yaml`,
    ]);
    expect(scene.calls[0].spec.cluster.config).to.deep.equal(shoot);
  });

  it("validate refuses an expired client certificate, and only warns if a token stands beside it", async () => {
    const notAfter = new Date(Date.now() - HOUR_MS);
    const pair = await administrator({ notAfter });
    Object.assign(scene.user, presenting(pair));
    const kubeconfig = targetFor(kubeconfigText({ server: garden.server, ca: garden.ca.crt, ...pair }));
    const more = { runtimeCluster: targetFor(scene.kubeconfig), virtualGarden: { kubeconfig } };
    const imports = gardenerImports({ virtual: true }, more);
    const { code, stderr } = await groundwork("validate", { imports, descriptor: gardenerDescriptor() });
    const expired = `expired on ${notAfter.toISOString().slice(0, 19)}Z`;
    expect(code, stderr).to.equal(2);
    expect(stderr).to.match(new RegExp(`warn .*runtimeCluster: .* for the runtime cluster ${expired}`));
    expect(stderr).to.match(new RegExp(`virtualGarden.kubeconfig: .* for the virtual garden ${expired}; get a new`));
  });

  it("a clock that runs ahead refuses no certificate that the server accepts", async () => {
    scene.user = presenting(await administrator({ notAfter: new Date(Date.now() + 2 * HOUR_MS) }));
    scene.env = { NODE_OPTIONS: `--require ${join(projectRoot, "test/bed/shifted-clock.cjs")}`, SHIFT_HOURS: "8" };
    const { code, stderr } = await scene.groundwork();
    expect(code, stderr).to.equal(0);
    expect(stderr).not.to.include("expired");
  });

  it("a slow plugin is not taken for a silent server, and what it leaves running is not waited for", async () => {
    // The loop keeps standard error open until the run is over.
    const stop = join(scene.folder, "stop");
    scene.plugin(undefined, {
      script: `(until [ -e ${stop} ]; do sleep 1; done) > /dev/null &\nsleep 1.5; echo "logged in" >&2`,
    });
    scene.env.GROUNDWORK_REQUEST_TIMEOUT_SECONDS = "0.1";
    const { code, stderr } = await scene.groundwork().finally(() => scene.file("stop", ""));
    expect(code, stderr).to.equal(0);
    expect(stderr)
      .to.include("logged in")
      .and.not.to.match(/no answer[^]*logged in/);
    expect(scene.calls).to.have.length(1);
  });

  it("a plugin can ask at the terminal", async () => {
    const script = '[ -t 0 ] && read -r code && [ "$code" = 1234 ] || exit 1';
    scene.plugin(undefined, { interactiveMode: "Always", script });
    const descriptor = scene.file("descriptor.json", JSON.stringify(gardenerDescriptor()));
    const command = `${process.execPath} ${entryPoint} delete --imports ${scene.importsFile} --component-descriptor ${descriptor}`;
    const run = promisify(execFile)("script", ["--quiet", "--return", "--command", command, "/dev/null"]);
    run.child.stdin.write("1234\n");
    await run;
    expect(scene.calls[0].spec.interactive).to.equal(true);
  });

  it("installs through a proxy and an HTTP/1.1 front, and shows each warning once, with its object", async () => {
    const admission = "admissionregistration.k8s.io/v1";
    const metadata = { name: "advice" };
    const resourceRules = [{ apiGroups: ["apps"], apiVersions: ["v1"], operations: ["*"], resources: ["deployments"] }];
    const message = 'a "team", or an équipe, is missing';
    const policy = { matchConstraints: { resourceRules }, validations: [{ expression: "false", message }] };
    const binding = { policyName: "advice", validationActions: ["Warn"] };
    await runtime.apply({ apiVersion: admission, kind: "ValidatingAdmissionPolicy", metadata, spec: policy });
    await runtime.apply({ apiVersion: admission, kind: "ValidatingAdmissionPolicyBinding", metadata, spec: binding });
    const trial = ["create", "deployment", "trial", "--image=none", "--dry-run=server"];
    await eventually(async () => expect((await scene.kubectl(trial)).stderr).to.include(message));

    const general = ['110 cache "stale"', '299 - "this front is going away"'];
    const answer = (_, response) => {
      const { writeHead } = response;
      response.writeHead = (status, headers) =>
        writeHead.call(response, status, { ...headers, warning: general.concat(headers.warning ?? []) });
    };
    await scene.front({ name: HIDDEN, http1: true, answer });
    scene.set({ "proxy-url": `http://${await scene.proxy()}` });
    const input = osm.input();
    const imports = { ...input.imports, runtimeCluster: targetFor(scene.kubeconfig) };
    const { stdout, stderr } = await succeed(["reconcile", "--output=json"], { ...input, imports });

    const deployments = (await runtime.request("GET", "/apis/apps/v1/deployments")).items;
    const objects = deployments.map(({ metadata }) => `Deployment/${metadata.namespace}/${metadata.name}`);
    expect(objects).to.include(`Deployment/${osm.CONTROLLER}`);
    expect(linesWith(stderr, message).map((line) => /runtime cluster: (\S+): /.exec(line)[1])).to.have.members(objects);
    expect(linesWith(stderr, "this front is going away")).to.have.length(1);
    expect(stderr).not.to.include("stale");
    expect(JSON.parse(stdout).warnings.filter((text) => text.includes(message))).to.have.length(objects.length);
  });
});
