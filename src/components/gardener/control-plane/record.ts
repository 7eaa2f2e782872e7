import type { V1ConfigMap } from "@kubernetes/client-node";
import { configMapRef, describeRef, type Manifest } from "../../../kube/index.ts";
import { configMap } from "../../../manifests/index.ts";
import { Refusal } from "../../../operation/index.ts";
import { NAMESPACE } from "../common/names.ts";

/** What the garden remembers of an installation, in case the runtime cluster is lost. It holds no secret. */
export interface GardenRecord {
  identity: string;
  /** Fingerprints of the keys that may encrypt something in etcd. */
  encryptionKeys: string[];
  /** Fingerprints of the keys that only a backup of etcd needs, lost ones included. */
  retiredEncryptionKeys?: string[];
  /** The key's fingerprint, once tokens are issued with the key. */
  workloadIdentityKey?: string;
  formerWorkloadIdentityKeys?: string[];
  known: string[];
  certificateRotationId?: string;
  encryptionRotationId?: string;
}

export const RECORD = configMapRef(NAMESPACE, "groundwork-gardener-keys");
/** The record's name in messages. */
export const RECORD_NAME = `garden's ${describeRef(RECORD)}`;
const FORMAT = "1";

export function recordObject(record: GardenRecord): Manifest<V1ConfigMap> {
  const { name, namespace } = RECORD;
  return configMap({ name, namespace }, { format: FORMAT, "record.json": JSON.stringify(record) });
}

function isListOfText(value: unknown): boolean {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}

/** Undefined if the record is absent or damaged. The installation is then recognized by its other objects. */
export function readRecord(live: Pick<V1ConfigMap, "data"> | undefined): GardenRecord | undefined {
  const { format = "", "record.json": text = "" } = live?.data ?? {};
  if (/^\d+$/.test(format) && format !== FORMAT) {
    throw new Refusal(`${describeRef(RECORD)} has format ${format}, from a newer Groundwork. Use that release.`);
  }
  try {
    const record = JSON.parse(text) as GardenRecord;
    const { encryptionKeys, known, retiredEncryptionKeys = [], formerWorkloadIdentityKeys = [] } = record;
    const lists = [encryptionKeys, known, retiredEncryptionKeys, formerWorkloadIdentityKeys];
    const whole = typeof record.identity === "string" && lists.every(isListOfText);
    return whole ? record : undefined;
  } catch {
    return undefined;
  }
}
