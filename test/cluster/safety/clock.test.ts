import { X509Certificate } from "node:crypto";
import { fileURLToPath } from "node:url";
import { expect } from "chai";
import { topologies } from "../../bed/gardener/index.ts";
import { runner } from "../../bed/gardener/installation.ts";
import { reset, runtime, succeed, writesDuring } from "../../bed/index.ts";
import { otherComponents } from "../components.ts";

const shifted = (hours) => ({
  NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL("../../bed/shifted-clock.cjs", import.meta.url)))}`,
  SHIFT_HOURS: String(hours),
});

async function expectAllValidNow() {
  const texts = (await runtime.list("Secret")).flatMap(({ data = {} }) => Object.values(data).map(atob));
  const found = texts.flatMap(
    (text) => text.replaceAll("\\n", "\n").match(/-----BEGIN CERTIFICATE[^]+?END CERTIFICATE-----/g) ?? [],
  );
  expect(found).not.to.be.empty;
  for (const pem of found) expect(Date.parse(new X509Certificate(pem).validFrom)).to.be.at.most(Date.now());
}

describe("a machine whose clock is wrong", () => {
  const gardener = runner(topologies[0]);

  it("rotates Gardener's certificates by the cluster's clock, with a warning", async () => {
    await reset();
    const { exports: before } = await gardener.succeed("reconcile");
    const rotation = { certificateRotation: { id: "1" } };
    const { stderr, exports } = await gardener.succeed("reconcile", rotation, { env: shifted(8) });
    expect(stderr).to.include("clock is 480 min ahead of the runtime cluster's");
    expect(exports.gardenerAPIServerCA.crt).not.to.equal(before.gardenerAPIServerCA.crt);
    await expectAllValidNow();
    expect(await writesDuring(() => gardener.succeed("reconcile", rotation))).to.deep.equal([]);
  });

  it("finds nothing expired or early, even by years, and not in the imports either", async () => {
    for (const hours of [-100_000, 100_000]) {
      const { stdout } = await gardener.succeed(
        "status",
        { certificateRotation: { id: "1" } },
        { env: shifted(hours) },
      );
      expect(stdout).to.include("healthy");
    }
  });

  for (const { name, prepare, input } of otherComponents.slice(0, 3)) {
    it(`gives ${name} certificates that are valid now`, async () => {
      await prepare();
      await succeed(["reconcile", "--no-wait"], { ...input(), env: shifted(8) });
      await expectAllValidNow();
    });
  }
});
