import { readInline } from "../../../../../imports/index.ts";
import type { GardenerInput } from "../../model.ts";

const NEEDED = {
  none: ["url"],
  basic: ["url", "username", "password"],
  certificate: ["url", "caCert", "tlsCert", "tlsKey"],
  smtp: ["toEmailAddress", "fromEmailAddress", "smarthost", "authUsername", "authPassword"],
};
const OPTIONAL = { none: [], basic: [], certificate: ["insecureSkipVerify"], smtp: ["authIdentity"] };

/** Also replaces the receiver's PEM with its clean form. */
export function checkAlerting({ imports: { alerting }, findings }: GardenerInput): void {
  if (alerting.length > 1)
    findings.error(["alerting", 1], "is one too many: gardenlets fail on more than one receiver");
  for (const [index, receiver] of alerting.entries()) {
    const { authType, ...fields } = receiver;
    const path = ["alerting", index];
    const needed = NEEDED[authType];
    for (const field of needed.filter((name) => !(name in fields))) {
      findings.error([...path, field], `is required with the authType ${authType}`);
    }
    const used = [...needed, ...OPTIONAL[authType]];
    for (const field of Object.keys(fields).filter((name) => !used.includes(name))) {
      findings.warn([...path, field], `is not used with the authType ${authType}`);
    }

    const { caCert, tlsCert, tlsKey } = fields;
    if (authType !== "certificate" || !tlsCert || !tlsKey) continue;
    const ca = readInline({ crt: caCert }, "ca", { path, findings }, { crt: "caCert", key: "" });
    const pair = readInline(
      { crt: tlsCert, key: tlsKey },
      "tls",
      { path, findings },
      { crt: "tlsCert", key: "tlsKey" },
    );
    Object.assign(receiver, { caCert: ca?.crt, tlsCert: pair?.crt, tlsKey: pair?.key });
  }
}
