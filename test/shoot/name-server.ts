// A real BIND, to which provider-local sends its DNS records.
import { Resolver } from "node:dns/promises";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Program } from "../bed/daemon/program.ts";
import { temporaryFolder } from "../bed/index.ts";
import { nodeAddress } from "../node/bed/index.ts";
import { forwardedZone } from "../node/bed/layout.ts";
import { addAddress } from "./addresses.ts";

const NAMED = "/usr/sbin/named";
const { name: zone, server } = forwardedZone;

/** provider-local does not sign its updates. */
const configurationIn = (folder) => `options {
  directory "${folder}";
  pid-file none;
  session-keyfile none;
  listen-on { ${server}; };
  listen-on-v6 { none; };
  recursion no;
  notify no;
  dnssec-validation no;
};
controls { };
zone "${zone}" { type primary; file "zone"; allow-update { any; }; };
`;

const RECORDS = `$TTL 5
@ SOA ns admin 1 3600 600 86400 5
@ NS ns
ns A ${server}
`;

/** The addresses that a pod would get for a name. There are none if the name is unknown. */
export async function addressesOf(name) {
  const resolver = new Resolver();
  resolver.setServers([nodeAddress]);
  try {
    return await resolver.resolve4(name);
  } catch (error) {
    if (error.code === "ENOTFOUND") return [];
    throw error;
  }
}

/** Gives the function that stops it. */
export async function startNameServer() {
  if (!existsSync(NAMED)) throw new Error("A real Shoot needs: apt-get install bind9");
  const folder = temporaryFolder();
  writeFileSync(join(folder, "named.conf"), configurationIn(folder));
  writeFileSync(join(folder, "zone"), RECORDS);
  const removeAddress = addAddress(server);
  const named = new Program(NAMED, join(process.env.BED_DIR, "named.log"));
  named.start(["-g", "-4", "-n", "1", "-c", join(folder, "named.conf")]);
  await named.until(async () => (await addressesOf(`ns.${zone}`)).includes(server));
  return async () => {
    await named.stop();
    removeAddress();
  };
}
