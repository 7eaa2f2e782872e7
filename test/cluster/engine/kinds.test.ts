import { expect } from "chai";
import { load } from "js-yaml";
import { Cluster } from "../../../src/kube/cluster.ts";
import { Connection } from "../../../src/kube/connection/index.ts";
import { eventually, reset, runtime } from "../../bed/index.ts";

describe("a kind that the table does not hold", () => {
  const apiVersion = "zoo.example/v1";
  const asked = [];
  let connection, cluster;

  before(async () => {
    await reset();
    const { clusters, users } = load(runtime.kubeconfig);
    connection = new Connection({ cluster: clusters[0].cluster, user: users[0].user });
    const onAnswer = (line) => asked.push(line);
    cluster = new Cluster(connection, {
      label: "it",
      signal: new AbortController().signal,
      timeoutMs: 30_000,
      onAnswer,
    });
  });
  after(() => connection.close());

  it("is found under its own plural and scope once it is defined, by asking its API group alone", async () => {
    const ref = { apiVersion, kind: "Mouse", namespace: "default", name: "first" };
    expect(await cluster.get(ref)).to.equal(undefined);

    const schema = { openAPIV3Schema: { type: "object" } };
    await runtime.create({
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name: "mice.zoo.example" },
      spec: {
        group: "zoo.example",
        scope: "Cluster",
        names: { kind: "Mouse", plural: "mice" },
        versions: [{ name: "v1", served: true, storage: true, schema, subresources: { status: {} } }],
      },
    });
    await eventually(async () => (await cluster.resourceOf(ref)) !== undefined);
    asked.length = 0;
    const { metadata } = await cluster.apply({ apiVersion, kind: "Mouse", metadata: { name: "first" } });
    expect((await cluster.get(ref)).metadata.uid).to.equal(metadata.uid);
    expect(await cluster.list({ apiVersion, kind: "Mouse" })).to.have.length(1);
    expect(asked).to.have.length(3);
  });
});
