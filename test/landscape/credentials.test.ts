import { expect } from "chai";
import { runtime } from "../bed/index.ts";
import { gardenOf } from "../node/virtual-garden/landscape.ts";
import { describeLandscape, example, SEED } from "./example.ts";

const withKeys = (backupKey, dnsKey) => ({
  env: { DNS_KEY: dnsKey },
  seed: {
    seedBackupStringCredentials: { key: backupKey },
    componentConfiguration: { seedConfig: { spec: { backup: { provider: "aws" } } } },
  },
});

describeLandscape("a Seed's credentials", () => {
  let bucket;
  const copies = async () => ({
    backup: (await runtime.secretData(`garden/bucket-${bucket}`)).key,
    dns: Object.values(await runtime.secretData("garden/seed-ingress")),
  });

  it("reach the seed cluster on the first run", async () => {
    const { exports } = await example.succeed("reconcile", withKeys("first-backup-key", "first-dns-key"));
    bucket = (await (await gardenOf(exports)).request("GET", SEED)).metadata.uid;
    expect(await copies()).to.deep.equal({ backup: "first-backup-key", dns: ["an-id", "first-dns-key"] });
  });

  it("are in effect there when the run that changes them ends", async () => {
    await example.succeed("reconcile", withKeys("second-backup-key", "second-dns-key"));
    expect(await copies()).to.deep.equal({ backup: "second-backup-key", dns: ["an-id", "second-dns-key"] });
  });
});
