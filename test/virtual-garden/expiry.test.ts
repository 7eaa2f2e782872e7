import { expect } from "chai";
import { X509Certificate } from "node:crypto";
import { issue } from "../bed/certificates.ts";
import { runtime } from "../bed/index.ts";
import { inTime, livePods, reconcile } from "../node/scenario.ts";
import { describeGarden, gardenOf, landscape, listSeeds, notesIn, putNote } from "../node/virtual-garden/landscape.ts";

const base64 = (text) => Buffer.from(text).toString("base64");

/** Every leaf of ours, and beside it one like it that expired an hour ago. */
async function expiredTwins({ chains }) {
  const leaves = Object.values(chains).flatMap(({ current: { ca, tls, client } }) =>
    [tls, client].filter(Boolean).map((leaf) => ({ ca, leaf })),
  );
  const twins = leaves.map(async ({ ca, leaf }) => {
    const { subject, subjectAltName = "" } = new X509Certificate(leaf.crt);
    const hosts = subjectAltName
      .split(", ")
      .filter(Boolean)
      .map((name) => name.replace(/^(DNS|IP Address):/, ""));
    const twin = await issue(ca, {
      name: subject.replace("CN=", ""),
      hosts,
      notAfter: new Date(Date.now() - 3_600_000),
    });
    return ["crt", "key"].map((part) => [leaf[part], twin[part]]);
  });
  return (await Promise.all(twins)).flat();
}

/** In the Secrets that pods mount, in kubeconfigs, and in the state. */
async function replaceEverywhere(pairs) {
  const spellings = [(text) => text, base64, (text) => JSON.stringify(text)];
  for (const { metadata, data } of await runtime.list("Secret", { namespace: "garden" })) {
    const changed = Object.entries(data).map(([key, value]) => {
      let text = Buffer.from(value, "base64").toString();
      for (const [from, to] of pairs) for (const spell of spellings) text = text.replaceAll(spell(from), spell(to));
      return [key, base64(text)];
    });
    await runtime.patch(
      "Secret",
      `garden/${metadata.name}`,
      { data: Object.fromEntries(changed) },
      { manager: "groundwork" },
    );
  }
}

describeGarden("a garden whose leaves have all expired", () => {
  const imports = { virtualGarden: { etcd: { replicas: 3 } } };

  it("is revived by one run", async () => {
    const { exports } = await landscape.succeed(reconcile, imports);
    await putNote(await gardenOf(exports), "first");
    await replaceEverywhere(await expiredTwins(exports.virtualGardenKeys));
    const pods = await livePods("garden", "app=virtual-garden");
    for (const { metadata } of pods) await runtime.delete("Pod", `garden/${metadata.name}`);
    await inTime(
      async () =>
        !(await runtime.list("Pod")).some(({ metadata }) => pods.some((pod) => pod.metadata.uid === metadata.uid)),
    );
    const { code, stdout } = await landscape.attempt("status", imports);
    expect(code).to.equal(3);
    expect(stdout.match(/ expired$/gm)).to.have.length(7);

    const revived = await landscape.succeed(reconcile, imports);
    expect(revived.exports.virtualGardenApiserverCaPem).to.equal(exports.virtualGardenApiserverCaPem);
    const garden = await gardenOf(revived.exports);
    expect(await notesIn(garden)).to.deep.equal(["first"]);
    expect(await listSeeds(garden)).to.deep.equal([]);
  });
});
