import { hasContested } from "./controllers.ts";
import { isOurs, weOwn } from "./managers.ts";
import { CA_BUNDLE, caBundleOf, DIGEST_FIELD } from "../marks.ts";
import type { FieldSet, Live } from "../objects.ts";

function holdsBundle(set: FieldSet = {}): boolean {
  return "f:caBundle" in set || Object.values(set).some(holdsBundle);
}

/**
 * The CA bundle, as PEM, that we or a person set on an APIService or a webhook configuration. CAs that a platform
 * injects are left out. They would look like old CAs of ours, and every run would try to retire them.
 */
export function registeredTrust(live: Live<object> | undefined): string | undefined {
  if (!live) return undefined;
  const holders = live.metadata.managedFields?.filter(({ fieldsV1 }) => holdsBundle(fieldsV1)) ?? [];
  const unedited = holders.length > 0 && holders.every((one) => isOurs(one) || hasContested(live, one, "caBundle"));
  const sent = unedited && weOwn(live, DIGEST_FIELD) ? live.metadata.annotations?.[CA_BUNDLE] : undefined;
  const base64 = sent ?? caBundleOf(live);
  return base64 && Buffer.from(base64, "base64").toString();
}
