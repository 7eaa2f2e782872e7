import { expect } from "chai";
import { decideAccess } from "../../../src/components/gardenlet/decide/access.ts";

import { DAY_MS, issueAuthority, issueLeaf } from "../../../src/pki/index.ts";

const start = new Date("2030-01-01");
const day = (days) => new Date(start.getTime() + days * DAY_MS);
const authority = (name, days = 0) => issueAuthority({ commonName: name, validityMs: 1000 * DAY_MS }, day(days));

describe("what a gardenlet's kubeconfig needs", () => {
  let server, client, later, access;
  const pairOf = (signer, days) =>
    issueLeaf(
      { commonName: "gardener.cloud:system:seed:first", usages: ["clientAuth"], validityMs: 100 * DAY_MS },
      signer,
      day(days),
    );
  before(async () => {
    [server, client, later] = await Promise.all([authority("server"), authority("client"), authority("later", 10)]);
    const secret = {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { namespace: "garden", name: "gardenlet-kubeconfig" },
    };
    const stored = { ...(await pairOf(client, 1)), server: "https://garden", ca: server.crt, secret };
    access = { stored, server: "https://garden", published: server.crt, clientCAs: client.crt };
  });
  const decide = (changes, days = 20, isKnown = true) =>
    decideAccess("first", { ...access, ...changes }, { now: day(days), isKnown });

  for (const [title, action, changes, days] of [
    ["nothing, while it works", "keep", () => ({})],
    ["nothing, if the garden does not say whom it trusts", "keep", () => ({ clientCAs: undefined })],
    [
      "nothing, once a former CA is no longer published",
      "keep",
      () => ({ stored: { ...access.stored, ca: server.crt + later.crt } }),
    ],
    ["a CA that the garden has added", "redirect", () => ({ published: server.crt + later.crt })],
    ["a renewal, once there is a newer signer", "renew", () => ({ clientCAs: client.crt + later.crt })],
    [
      "no second renewal, if the former signer still signs",
      "keep",
      async () => ({ clientCAs: client.crt + later.crt, stored: { ...access.stored, ...(await pairOf(client, 11)) } }),
    ],
    ["a renewal, when the gardenlet is late with it", "renew", () => ({}), 99],
    ["a bootstrap, once it has expired", "bootstrap", () => ({}), 102],
    ["a bootstrap, once its signer is gone", "bootstrap", () => ({ clientCAs: later.crt })],
  ]) {
    it(`is ${title}`, async () => expect(decide(await changes(), days).action).to.equal(action));
  }

  it("is the bootstrap under way, unless that leads elsewhere", () => {
    const bootstrap = { server: "https://garden", ca: server.crt };
    expect(decide({ stored: undefined, bootstrap })).to.include({ action: "bootstrap", fresh: false });
    expect(decide({ stored: undefined, bootstrap, server: "https://other" })).to.include({ fresh: true });
  });

  it("is never a move to a garden that knows nothing of it", () => {
    expect(() => decide({ published: later.crt, clientCAs: later.crt }, 20, false)).to.throw(
      "has neither that CA nor the Seed",
    );
  });
});
