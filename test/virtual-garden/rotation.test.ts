import { expect } from "chai";
import { controllerRegistration, internalDomain, seed } from "../bed/gardener/landscape.ts";
import { passes, writesDuring } from "../bed/index.ts";
import { inTime, reconcile } from "../node/scenario.ts";
import {
  anonymous,
  contentsOf,
  describeGarden,
  etcdOf,
  gardenOf,
  landscape,
  listSeeds,
  underLoad,
} from "../node/virtual-garden/landscape.ts";

const OPERATION = "gardener.cloud/operation";
const NAMES = ["serverCA", "clientCA", "frontProxyCA", "etcdCA", "etcdPeerCA", "serviceAccountKey"];
const authorityOf = ({ virtualGardenKeys }, name) => virtualGardenKeys.chains[name].current.ca.crt;
const statusOf = (client, path = "/api") =>
  client.raw("GET", path).then(
    ({ status }) => status,
    () => "refused",
  );

/** A stand-in for a gardenlet: it does what its Seed's annotation asks, by removing it. */
function answerFor(garden, operations) {
  const timer = setInterval(async () => {
    const operation = (await garden.get("Seed", seed.metadata.name).catch(() => undefined))?.metadata.annotations?.[
      OPERATION
    ];
    if (!operation) return;
    await garden.patch("Seed", seed.metadata.name, { metadata: { annotations: { [OPERATION]: null } } }).then(
      () => operations.push(operation),
      () => {},
    );
  }, 2000);
  return () => clearInterval(timer);
}

describeGarden("the rotation of each CA and of the service-account key", () => {
  const rotation = Object.fromEntries(NAMES.map((name) => [name, { id: "1" }]));
  const imports = (asked) => ({
    internalDomain,
    virtualGarden: {
      etcd: { replicas: 3 },
      kubeAPIServer: { replicas: 2, shutdownDelayDuration: "10s" },
      rotation: asked,
    },
  });
  let first, second, garden, token;

  before(async () => {
    ({ exports: first } = await landscape.succeed(reconcile, imports()));
    garden = await gardenOf(first);
    await garden.create(controllerRegistration);
    await inTime(() => garden.create(seed));
    ({ token } = (
      await garden.request("POST", "/api/v1/namespaces/default/serviceaccounts/default/token", {
        spec: { expirationSeconds: 86_400 },
      })
    ).status);
  });

  it("rotates with no failed request, as far as it can without the user's word", async () => {
    ({ exports: second } = await underLoad(garden, () =>
      landscape.succeed(["reconcile", "--timeout=28m"], imports(rotation)),
    ));
    expect(second.pending).to.have.length(3);
    for (const name of NAMES.slice(0, -1))
      expect(authorityOf(second, name), name).to.not.equal(authorityOf(first, name));
    expect(second.serviceAccountKeyPem).to.not.equal(first.serviceAccountKeyPem);
    expect((await garden.get("Seed", seed.metadata.name)).metadata.annotations).to.have.property(OPERATION);
  });

  it("still takes the former kubeconfig and tokens, but not etcd's former client", async () => {
    expect(await statusOf(await gardenOf(first))).to.equal(200);
    expect(await statusOf(await gardenOf(first, { ...anonymous, token }))).to.equal(200);
    expect(await statusOf(await etcdOf(first, { ca: second.etcdCaPem }), "/version")).to.equal("refused");
    expect(await statusOf(await etcdOf(second), "/version")).to.equal(200);
    const { data } = await garden.get("ConfigMap", "kube-system/extension-apiserver-authentication");
    expect(data["requestheader-client-ca-file"]).to.equal(authorityOf(second, "frontProxyCA"));
  });

  it("waits for the gardenlets although the user has agreed", async () => {
    for (const text of second.pending) {
      const [, name, confirmed] = /rotation\.(\w+)\.confirmed to (\w+)/.exec(text);
      rotation[name].confirmed = confirmed;
    }
    const { exports } = await landscape.succeed([...reconcile, "--no-wait"], imports(rotation));
    expect(exports.pending[0]).to.include(seed.metadata.name);
    expect(await statusOf(await gardenOf(first))).to.equal(200);
  });

  it("then drops all that is former, with no failed request", async () => {
    garden = await gardenOf(second);
    const operations = [];
    const stop = answerFor(garden, operations);
    const { exports } = await underLoad(garden, () =>
      landscape.succeed(["reconcile", "--timeout=28m"], imports(rotation)),
    ).finally(stop);
    expect(exports.pending).to.deep.equal([]);
    expect(operations).to.have.members(["renew-kubeconfig", "renew-kubeconfig", "renew-garden-access-secrets"]);

    const { ca } = contentsOf(exports.kubeconfigYaml);
    await inTime(
      passes(async () => {
        expect(await statusOf(await gardenOf(first))).to.equal("refused");
        expect(await statusOf(await gardenOf(first, { ca }))).to.equal(401);
        expect(await statusOf(await gardenOf(first, { ...anonymous, ca, token }))).to.equal(401);
      }),
    );
    expect(await listSeeds(await gardenOf(exports))).to.have.length(1);
    expect(await writesDuring(() => landscape.succeed(reconcile, imports(rotation)))).to.deep.equal([]);
  });
});
