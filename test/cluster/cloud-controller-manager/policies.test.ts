import { expect } from "chai";
import { eventually, reset, runtime, succeed } from "../../bed/index.ts";
import { inputFor, ns } from "./fixtures.ts";

const service = (name, annotations) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { name, namespace: "default", annotations },
  spec: { clusterIP: "None" },
});

/** "accepted", or the reason for the refusal. */
async function tryPatch(kind, key, metadata, headers = {}) {
  const path = `${await runtime.pathOf(kind, key)}?dryRun=All`;
  const { status, body } = await runtime.raw(
    "PATCH",
    path,
    { metadata },
    { "content-type": "application/merge-patch+json", ...headers },
  );
  return status < 300 ? "accepted" : body.message;
}
const annotate = (name, key, value) => tryPatch("Service", `default/${name}`, { annotations: { [key]: value } });

async function tryCreate(annotations) {
  const { status, body } = await runtime.raw(
    "POST",
    "/api/v1/namespaces/default/services?dryRun=All",
    service("new", annotations),
  );
  return status < 300 ? "accepted" : body.message;
}

describe("the cloud controller manager's admission policies", () => {
  const type = "service.beta.kubernetes.io/aws-load-balancer-type";
  const timeout = "service.beta.kubernetes.io/azure-load-balancer-tcp-idle-timeout";
  const tier = "cloud.google.com/network-tier";

  before(async () => {
    await reset();
    await runtime.create(service("plain"));
    await runtime.create(service("old", { [type]: "nlb", [timeout]: "1", [tier]: "Bronze" }));
  });

  it("fix the type of an AWS load balancer", async () => {
    await succeed(["reconcile", "--no-wait"], inputFor("AWS"));
    await eventually(async () => expect(await annotate("old", type, "classic")).to.include("cannot be added"));
    expect(await annotate("old", type, null)).to.include("cannot be added");
    expect(await annotate("plain", type, "")).to.include("cannot be added");
    for (const name of ["old", "plain"]) expect(await annotate(name, "other", "x")).to.equal("accepted");
    expect(await tryCreate({ [type]: "nlb" })).to.equal("accepted");
  });

  it("keep a new Azure idle timeout within 4 to 100", async () => {
    await succeed(["reconcile", "--no-wait"], inputFor("Azure"));
    await eventually(async () => expect(await tryCreate({ [timeout]: "3" })).to.include("from 4 to 100"));
    for (const bad of ["101", "", "4m", "-5"]) expect(await annotate("old", timeout, bad)).to.include("from 4 to 100");
    for (const good of ["4", "100"]) expect(await tryCreate({ [timeout]: good })).to.equal("accepted");
    expect(await tryCreate()).to.equal("accepted");
    expect(await annotate("old", "other", "x")).to.equal("accepted");
    expect(await annotate("old", timeout, null)).to.equal("accepted");
  });

  it("let Azure's node manager update only its own Node", async () => {
    const update = (node) =>
      tryPatch(
        "Node",
        "bed",
        { labels: { zone: "a" } },
        {
          "impersonate-user": `system:serviceaccount:${ns}:cloud-node-manager`,
          ...(node && { "impersonate-extra-authentication.kubernetes.io%2fnode-name": node }),
        },
      );
    await eventually(async () => expect(await update("another")).to.include("only the Node named"));
    expect(await update()).to.include("only the Node named");
    await eventually(async () => expect(await update("bed")).to.equal("accepted"));
    expect(await tryPatch("Node", "bed", { labels: { zone: "a" } })).to.equal("accepted");
  });

  it("allow only GCP's two network tiers", async () => {
    await succeed(["reconcile", "--no-wait"], inputFor("GCP"));
    await eventually(async () => expect(await tryCreate({ [tier]: "Gold" })).to.include("Standard or Premium"));
    for (const good of ["Premium", "Standard"]) expect(await annotate("plain", tier, good)).to.equal("accepted");
    expect(await annotate("old", "other", "x")).to.equal("accepted");
  });
});
