import type { Imports } from "../../../../schemas/gardener/types.ts";
import type { ObjectMeta } from "../../../kube/objects.ts";
import type { Desired } from "../../../operation/plan.ts";
import { secret } from "../../common/builders.ts";
import type { Material } from "../material.ts";
import { GARDEN_ROLE_LABEL, GLOBAL_MONITORING_SECRET, NAMESPACE } from "../names.ts";
import type { Settings } from "../settings/settings.ts";
import { inGarden } from "./placement.ts";

function withRole(role: string, name = role): ObjectMeta {
  return { name, namespace: NAMESPACE, labels: { app: "gardener", [GARDEN_ROLE_LABEL]: role } };
}

/** Our own webhooks guard these, so they are due only while the admission controller can answer. */
export function domainSecrets(settings: Settings, { dnsCredentials }: Pick<Material, "dnsCredentials">): Desired[] {
  return settings.domains.map(({ role, secretName, domain, provider, zone, priority, data, secretRef }) => {
    const annotations = {
      "dns.gardener.cloud/provider": provider,
      "dns.gardener.cloud/domain": domain,
      ...(zone && { "dns.gardener.cloud/zone": zone }),
      ...(priority !== undefined && { "dns.gardener.cloud/domain-default-priority": String(priority) }),
    };
    const credentials = secretRef ? dnsCredentials[secretName] : data;
    if (!credentials) throw new Error(`the credentials of the domain ${domain} have not been read`);
    return inGarden(settings, { ...secret({ ...withRole(role, secretName), annotations }, {}), data: credentials });
  });
}

/** The Secrets for alerting, monitoring and the Shoots' issuer, which Gardener copies to every Seed. */
export function landscapeSecrets(
  settings: Settings,
  { globalMonitoring }: Pick<Material, "globalMonitoring">,
): Desired[] {
  const { alerting, shootServiceAccountIssuer } = settings.imports;
  const secrets = alerting.map((receiver, index) =>
    secret(withRole("alerting", `alerting-${index}`), { auth_type: receiver.authType, ...alertingValues(receiver) }),
  );
  if (globalMonitoring) {
    const { name = GLOBAL_MONITORING_SECRET.name, username, password } = globalMonitoring;
    secrets.push(secret(withRole(GLOBAL_MONITORING_SECRET.role, name), { username, password }));
  }
  if (shootServiceAccountIssuer) {
    secrets.push(secret(withRole("shoot-service-account-issuer"), { hostname: shootServiceAccountIssuer.hostname }));
  }
  return secrets.map((object) => inGarden(settings, object));
}

function alertingValues(receiver: Imports["alerting"][number]): Record<string, string | undefined> {
  const { url } = receiver;
  switch (receiver.authType) {
    case "none":
      return { url };
    case "basic":
      return { url, username: receiver.username, password: receiver.password };
    case "certificate":
      return {
        url,
        "ca.crt": receiver.caCert,
        "tls.crt": receiver.tlsCert,
        "tls.key": receiver.tlsKey,
        insecure_skip_verify: String(receiver.insecureSkipVerify ?? false),
      };
    case "smtp":
      return {
        to: receiver.toEmailAddress,
        from: receiver.fromEmailAddress,
        smarthost: receiver.smarthost,
        auth_username: receiver.authUsername,
        auth_identity: receiver.authIdentity,
        auth_password: receiver.authPassword,
      };
  }
}
