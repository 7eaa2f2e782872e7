import { expect } from "chai";
import { groundwork, hosted, reset, runtime, writesDuring } from "../../bed/index.ts";
import { recordOtherCluster, stateKey } from "../safety/marks.ts";
import { HELLO_HOST, NS, PROXY_API, SET_LABEL, clusterSet, hostname } from "../../unit/cluster-proxy/sample.ts";
import { AGENT_SECRET, certificateIn, containerOf, contentsOf, input, installClusterSets } from "./hub.ts";
import { installRealCrds, reconcile } from "./hub.ts";

const KIND = "ManagedProxyServiceResolver";
const resolver = (name, set, service = name) => ({ name, clusterSet: set, namespace: "default", service });
const blockWith = (...serviceResolvers) => ({
  server: { replicas: 1 },
  entrypoint: hostname,
  serviceResolvers,
  agent: { clusterName: "cluster1", clusterLabels: { [SET_LABEL]: "prod" }, replicas: 1 },
});
const unusable = [resolver("missing", "nowhere"), resolver("held", "leaving")];
const block = blockWith(...unusable, resolver("valid", "prod", "hello"));
const agentArgs = async () => containerOf(await hosted.get("Deployment", `${NS}/cluster-proxy-proxy-agent`)).args;
const API_HOSTS = `--agent-identifiers=host=cluster1&host=cluster1.${NS}`;

describe("cluster-proxy's resolvers and agent", () => {
  before(async () => {
    await reset();
    await installRealCrds();
  });

  it("are refused on a hub without cluster sets", async () => {
    let run;
    expect(await writesDuring(async () => (run = await groundwork("reconcile", input(block))))).to.be.empty;
    expect(run.code).to.equal(1);
    expect(run.stderr).to.include("Install the CRD managedclustersets");
  });

  it("get the four reasons, whoever created them, and keep their transition times", async () => {
    await installClusterSets();
    await runtime.create(clusterSet("prod"));
    await runtime.create(clusterSet("leaving", { finalizers: ["example.com/hold"] }));
    await runtime.delete("ManagedClusterSet", "leaving");
    await reconcile(block);
    const spec = { managedClusterSelector: {}, serviceSelector: {} };
    await runtime.create({ apiVersion: PROXY_API, kind: KIND, metadata: { name: "illegal" }, spec });
    const { exports } = await reconcile(block);

    const resolvers = await runtime.list(KIND);
    const lines = resolvers.flatMap(({ metadata, status }) =>
      status.conditions.map(({ type, status, reason }) => `${metadata.name} ${type} ${status} ${reason}`),
    );
    expect(lines).to.deep.equal([
      "held ServiceResolverAvaliable False ManagedClusterSetDeleting",
      "illegal ServiceResolverAvaliable False ManagedProxyServiceResolverNotLegal",
      "missing ServiceResolverAvaliable False ManagedClusterSetNotExisted",
      "valid ServiceResolverAvaliable True ManagedProxyServiceResolverAvaliable",
    ]);
    expect(exports.serviceResolvers.map(({ hostName }) => hostName)).to.deep.equal([...Array(3), HELLO_HOST]);
    expect(await writesDuring(() => reconcile(block))).to.be.empty;
    expect(await runtime.list(KIND)).to.deep.equal(resolvers);
  });

  it("give the agent the resolver's host name, as a Service and as an identifier", async () => {
    const target = async (name) => (await hosted.get("Service", `${NS}/${name}`)).spec.externalName;
    expect(await target(HELLO_HOST)).to.equal("hello.default.svc.cluster.local");
    expect(await target("cluster1")).to.equal("kubernetes.default.svc.cluster.local");
    expect(await agentArgs()).to.include(`${API_HOSTS}&host=${HELLO_HOST}`);
    expect((await certificateIn(AGENT_SECRET, hosted)).subject).to.equal(
      "O=open-cluster-management:cluster-proxy\nCN=open-cluster-management:cluster-proxy:proxy-agent",
    );
  });

  it("keep to one managed cluster, and take another of the same name for a rebuilt one", async () => {
    const state = stateKey("cluster-proxy", NS);
    const { data } = await runtime.get("Secret", state);
    await recordOtherCluster(state);
    const named = (clusterName) =>
      input({ ...block, agent: { ...block.agent, clusterName, namespace: "agent" } }, { hostedCluster: hosted.target });
    let run;
    expect(await writesDuring(async () => (run = await groundwork("reconcile", named("cluster2"))))).to.be.empty;
    expect([run.code, run.stderr.includes("Remove that agent first")]).to.deep.equal([1, true]);
    const { code, stderr } = await groundwork("plan", named("cluster1"));
    expect([code, stderr.includes("remove the agent there yourself")]).to.deep.equal([3, true]);
    await runtime.patch("Secret", state, { data });
  });

  it("lose both with the resolver", async () => {
    await reconcile(blockWith(...unusable));
    expect(await runtime.get(KIND, "valid")).to.equal(undefined);
    expect(await hosted.get("Service", `${NS}/${HELLO_HOST}`)).to.equal(undefined);
    expect(await agentArgs()).to.include(API_HOSTS);
  });

  it("are removed with their imports, except a resolver of someone else's", async () => {
    const { server, entrypoint } = block;
    let run;
    const withoutTarget = () => groundwork("reconcile", input({ server, entrypoint }));
    expect(await writesDuring(async () => (run = await withoutTarget()))).to.be.empty;
    expect(run.code).to.equal(1);
    expect(run.stderr).to.include("Give its Target again");

    await reconcile({ server, entrypoint }, { hostedCluster: hosted.target });
    expect(await contentsOf(hosted)).to.be.empty;
    expect((await runtime.list(KIND)).map(({ metadata }) => metadata.name)).to.deep.equal(["illegal"]);
  });
});
