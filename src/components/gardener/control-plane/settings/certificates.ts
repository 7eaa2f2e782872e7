import type { Ca, Tls } from "../../../../../schemas/types.ts";
import {
  issueOptions,
  readDuration,
  readInline,
  readInlineClient,
  type Findings,
  type Supplied,
} from "../../../../imports/index.ts";
import { checkAuthority, checkClient, checkLeaf, type ClusterName } from "../../../../operation/index.ts";
import { DAY_MS, isSignedBy } from "../../../../pki/index.ts";
import { NAMESPACE, VIRTUAL_GARDEN } from "../../common/names.ts";
import { configurationPath, type ControlPlaneSettings, type GardenerInput, type InlineCertificates } from "../model.ts";
import { workloadName, type Role } from "../names.ts";
import { PROGRAMS } from "../programs/index.ts";

export const LEAF_VALIDITY_MS = 365 * DAY_MS;

const has = (text: string | undefined) => Boolean(text?.trim());
const supplies = (block: Ca | Tls | undefined) => has(block?.crt) || has(block?.key) || block?.secretRef !== undefined;

/** The name that the garden's kube-apiserver checks in a program's certificate. */
export function requiredHosts({ garden }: Pick<ControlPlaneSettings, "garden">, role: Role): string[] {
  const byUrl = role === "admission-controller" && garden === VIRTUAL_GARDEN;
  return [`${workloadName(role)}.${NAMESPACE}${byUrl ? "" : ".svc"}`];
}

/**
 * Expiry is not checked here. That needs the cluster's clock and the stored state, because an exported certificate that
 * was pasted into the imports stands for the current certificate.
 */
export function readCertificates(input: GardenerInput, garden: ClusterName): InlineCertificates {
  const { imports, findings } = input;
  const api = imports.gardenerAPIServer.componentConfiguration;
  const admission = imports.gardenerAdmissionController.componentConfiguration;
  const manager = imports.gardenerControllerManager.componentConfiguration;

  const checkServing = (role: Role, tls: Supplied | undefined, ca: Supplied | undefined) => {
    if (tls) checkLeaf(tls, { usage: "serverAuth", ca: ca?.crt, names: requiredHosts({ garden }, role), findings });
    return tls;
  };
  const server = (role: Role, blocks: { ca?: Ca; tls?: Tls }) => {
    checkPairing(role, blocks, findings);
    const ca = read(input, role, "ca", blocks.ca);
    const tls = read(input, role, "tls", blocks.tls);
    // If the leaf is in a Secret, it can be compared with the CA only after the Secret has been read.
    const pins = tls && ca ? isSignedBy(tls.crt, ca.crt) : blocks.tls?.secretRef !== undefined;
    const trusted = ca && checkAuthority(ca, { findings, pins }) ? ca : undefined;
    return { chain: { ca, tls: checkServing(role, tls, trusted) }, trusted };
  };

  const { chain: apiServer, trusted } = server("apiserver", api);
  const etcd = readInlineClient(api.etcd ?? {}, { path: configurationPath("gardenerAPIServer", "etcd"), findings });
  checkClient(etcd, { findings });
  return {
    apiServer,
    admissionController: server("admission-controller", admission).chain,
    controllerManager: {
      tls: checkServing("controller-manager", read(input, "controller-manager", "tls", manager.tls), trusted),
    },
    etcd,
  };
}

/** For `validate`, which has no state to look at: reports the inline certificates that are old or have expired. */
export function checkInlineExpiry(
  { imports, certificates }: ControlPlaneSettings,
  findings: Findings,
  now: Date,
): void {
  const { apiServer, admissionController, controllerManager, etcd } = certificates;
  checkClient(etcd, { findings, now });
  const servers = [
    { ca: apiServer.ca, block: imports.gardenerAPIServer.componentConfiguration.tls },
    { ca: admissionController.ca, block: imports.gardenerAdmissionController.componentConfiguration.tls },
  ];
  for (const { ca, block } of servers) {
    const leafValidityMs = supplies(block) ? 0 : issueOptions(block, LEAF_VALIDITY_MS).validityMs;
    if (ca) checkAuthority(ca, { findings, now, pins: true, leafValidityMs });
  }
  for (const tls of [apiServer.tls, admissionController.tls, controllerManager.tls]) {
    if (tls) checkLeaf(tls, { usage: "serverAuth", findings, now });
  }
}

function read({ findings }: GardenerInput, role: Role, field: "ca" | "tls", block: Ca | Tls | undefined) {
  const path = configurationPath(PROGRAMS[role].block, field);
  readDuration(block?.validity, [...path, "validity"], findings, "1s");
  return readInline(block, field, { path, findings });
}

function checkPairing(role: Role, { ca, tls }: { ca?: Ca; tls?: Tls }, findings: Findings): void {
  if (supplies(tls) && !supplies(ca)) {
    findings.error(
      configurationPath(PROGRAMS[role].block, "ca"),
      "is required with a supplied tls: the garden must trust its signer",
    );
  }
  if (has(ca?.crt) && !has(ca?.key) && !supplies(tls)) {
    findings.error(
      configurationPath(PROGRAMS[role].block, "ca", "key"),
      "is required to issue a certificate; give it, or supply tls",
    );
  }
  if (ca?.managed && !ca.secretRef)
    findings.error(configurationPath(PROGRAMS[role].block, "ca", "managed"), "applies only to a secretRef");
}
