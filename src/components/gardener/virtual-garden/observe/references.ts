import type { V1Secret } from "@kubernetes/client-node";
import { certificatesIn, storedPair } from "../../../../credentials/index.ts";
import { readNamedSecret, type FieldPath } from "../../../../imports/index.ts";
import { secretRef, secretText, type Live } from "../../../../kube/index.ts";
import type { ClusterRef, ObserveContext } from "../../../../operation/index.ts";
import { attempt, bundleOf, leafProblems, normalisePair, PkiError } from "../../../../pki/index.ts";
import { NAMESPACE } from "../../names.ts";
import { at, placed } from "../names.ts";
import type { GardenSettings, Store } from "../settings/index.ts";

type Context = ObserveContext<unknown>;

export interface Sni {
  crt: string;
  /** Undefined for a public CA. */
  ca: string | undefined;
  /** That CA, or else the nearest thing to it that the Secret holds. */
  trust: string;
}

export interface GardenReferences {
  sni: Sni | undefined;
  /** Every Secret that the imports name. */
  named: (ClusterRef & { field: FieldPath })[];
}

function read({ runtime, findings }: Context, name: string, field: FieldPath): Promise<Live<V1Secret> | undefined> {
  return readNamedSecret(runtime, secretRef(NAMESPACE, name), field, findings);
}

async function checkRemote(
  context: Context,
  { remote = "", secretRef: named }: Store,
  field: FieldPath,
): Promise<void> {
  const secret = named && (await read(context, named.name, field));
  const variable = `RCLONE_CONFIG_${remote.split(":")[0]?.toUpperCase()}_TYPE`;
  if (secret && !secretText(secret, variable))
    context.findings.error(field, `the Secret ${secret.metadata.name} lacks the key ${variable}`);
}

async function readSni(
  context: Context,
  { hostname, secretName }: { hostname: string; secretName: string },
  field: FieldPath,
): Promise<Sni | undefined> {
  const secret = await read(context, secretName, field);
  if (!secret) return undefined;
  const { crt = "", key = "" } = storedPair(secret);
  const pair = attempt(() => normalisePair({ crt, key }));
  if (pair instanceof PkiError)
    return void context.findings.error(field, `tls.crt and tls.key of the Secret ${secretName}: ${pair.message}`);

  const ca = bundleOf(...certificatesIn(secretText(secret, "ca.crt")).map(({ pem }) => pem)) || undefined;
  // An expired one must not keep a run from repairing the rest.
  for (const { message } of leafProblems(pair.crt, { usage: "serverAuth", ca, names: [hostname], now: context.now })) {
    context.findings.warn(field, `clients will refuse the certificate in the Secret ${secretName}: ${message}`);
  }
  const chain = certificatesIn(pair.crt).map(({ pem }) => pem);
  return { crt: pair.crt, ca, trust: ca ?? bundleOf(...chain.slice(chain.length > 1 ? 1 : 0)) };
}

export async function observeReferences(
  { etcd, kubernetes }: GardenSettings,
  context: Context,
): Promise<GardenReferences> {
  const { backup, restore } = etcd?.given ?? {};
  const stores = [
    { store: backup, field: at("etcd", "backup", "secretRef") },
    { store: restore?.from, field: at("etcd", "restore", "from", "secretRef") },
  ].flatMap(({ store, field }) => (store?.secretRef ? [{ store, field, name: store.secretRef.name }] : []));
  const given = kubernetes?.given.sni;
  const sniField = at("kubeAPIServer", "sni", "secretName");
  const [sni] = await Promise.all([
    given && readSni(context, given, sniField),
    ...stores.map(({ store, field }) => checkRemote(context, store, field)),
  ]);
  const named = [...stores, ...(given ? [{ name: given.secretName, field: sniField }] : [])];
  return { sni, named: named.map(({ name, field }) => ({ ...placed(secretRef(NAMESPACE, name)), field })) };
}
