import { expect } from "chai";
import {
  scheduledBackup,
  scheduledVerification,
  shipper,
} from "../../../../src/components/gardener/etcd/backup/jobs.ts";
import { storedBackup } from "../../../../src/components/gardener/etcd/backup/choice.ts";
import { decideBackupKeys, recipientsOf } from "../../../../src/components/gardener/etcd/backup/keys.ts";
import { isSameStore } from "../../../../src/components/gardener/etcd/backup/store.ts";
import { agentPod } from "../../../../src/components/gardener/etcd/jobs/agent-pod.ts";
import { encodeData, secretText } from "../../../../src/kube/index.ts";
import { read, target } from "../inputs.ts";

const TYPE = "RCLONE_CONFIG_STORE_TYPE";
const KEY = "RCLONE_CONFIG_STORE_SECRET_ACCESS_KEY";
const store = { remote: "store:bucket", credentials: { [TYPE]: "s3", [KEY]: "planted-key" } };
const keys = { recipients: ["age1public"], identities: ["AGE-SECRET-KEY-1PRIVATE"], encryptionKeys: [{ name: "k" }] };

const readEtcd = (etcd, more) =>
  read(more, { base: { runtimeCluster: target, virtualGarden: { etcd, kubeAPIServer: {} }, gardenerAPIServer: {} } });

async function contextFor(backup, more, version = "v3.6.14") {
  const { settings, errors } = await readEtcd({ backup }, more);
  expect(errors).to.deep.equal([]);
  return [{ etcd: settings.etcd, version, owner: "a", keptFiles: [], keys }, settings.etcd.given.backup];
}

const podOf = ({ job, deployment }) => (job ?? deployment).spec.template;
const copied = ({ initContainers }) =>
  initContainers.flatMap(({ command }) => command.flatMap((word) => /^--include=\/(.*)/.exec(word)?.[1] ?? []));

describe("the imports of a backup store", () => {
  const withCredentials = (credentials) => ({ backup: { ...store, credentials } });
  const until = (value) => ({ restore: { id: "1", until: value } });
  const cases = [
    [withCredentials({ [KEY]: "x" }), `backup.credentials: needs the variable ${TYPE}, with a value such as s3`],
    [
      withCredentials({ RCLONE_CONFIG_S3_TYPE: "s3" }),
      "It has RCLONE_CONFIG_S3_TYPE, which is for a remote of another",
    ],
    [
      withCredentials({ [TYPE]: "s3", accessKeyID: "x" }),
      "backup.credentials.accessKeyID: is not the name of a variable",
    ],
    [{ backup: { ...store, credentialFiles: { [KEY]: "x" } } }, "is also in credentials"],
    [{ backup: { ...store, certificateAuthority: "ca.crt" } }, "must hold at least one certificate"],
    [
      {
        backup: { ...store, workloadIdentity: { serviceAccountName: "a", audience: "https://kubernetes.default.svc" } },
      },
      "would make a token for the Kubernetes API",
    ],
    [{ backup: { persistentVolumeClaim: "a", credentials: store.credentials } }, "applies only to a remote"],
    [{ backup: { persistentVolumeClaim: "a", continuous: true } }, "backup.continuous: needs a remote"],
    [{ backup: { ...store, verifySchedule: "daily" } }, "backup.verifySchedule: must be a cron schedule"],
    [{ backup: { ...store, verifySchedule: true } }, "backup.verifySchedule: must be a cron schedule"],
    [
      { restore: { id: "1", until: "latest", from: { remote: "other:a", credentials: store.credentials } } },
      "OTHER_TYPE",
    ],
    [{ restore: { id: "1" } }, "restore: needs either snapshot or until"],
    [{ restore: { id: "1", until: "latest", snapshot: "a.db" } }, "restore: needs either snapshot or until"],
    [until("2027-01-05T09:30:00"), "a time with its zone"],
    [until("2027-02-30T09:30:00Z"), "a time that does not exist"],
    [until("2027-13-01T09:30:00Z"), "a time that does not exist"],
  ];
  for (const [etcd, message] of cases) {
    it(`are refused with "${message}"`, async () => {
      const { errors } = await readEtcd(etcd);
      expect(errors).to.have.length(1);
      expect(errors[0]).to.include(message);
    });
  }

  it("name the same store after a change of key, and another after a change of server", () => {
    const stored = storedBackup(store);
    const changed = (more) => ({ ...store, credentials: { ...store.credentials, ...more } });
    expect(JSON.stringify(stored)).to.not.include("planted-key");
    expect(isSameStore(stored, changed({ [KEY]: "new" }))).to.equal(true);
    expect(isSameStore(stored, changed({ RCLONE_CONFIG_STORE_ENDPOINT: "https://other.test" }))).to.equal(false);
  });
});

describe("the pods of the backup agent", () => {
  it("give private keys only to the verification, and etcd's certificate only to the others", async () => {
    const context = await contextFor(store);
    const made = [scheduledBackup(...context), shipper(...context, ""), scheduledVerification(...context, "@daily")];
    const files = made.map(({ secret }) => Object.keys(secret.data).filter((name) => !name.startsWith("RCLONE")));
    expect(files).to.deep.equal([
      ["agent.mjs", "recipients"],
      ["agent.mjs", "recipients"],
      ["agent.mjs", "identities", "encryption-keys.json"],
    ]);
    const texts = made.map((one) => JSON.stringify(podOf(one)));
    expect(texts.map((text) => text.includes("virtual-garden-etcd-client"))).to.deep.equal([true, true, false]);
    expect(texts.join()).to.not.match(/planted-key|PRIVATE/);
    for (const one of made) expect(podOf(one).spec.automountServiceAccountToken).to.equal(false);
  });

  for (const [version, tool] of [
    ["v3.4.37", "etcdctl"],
    ["v3.6.14", "etcdutl"],
  ]) {
    it(`copy only the programs that their task needs, with etcd ${version}`, async () => {
      const context = await contextFor(store, {}, version);
      const listing = agentPod(context[0], { task: "list", store }, { name: "a", component: "etcd-backup" });
      expect(copied(listing.pod)).to.deep.equal(["rclone"]);
      expect(copied(podOf(scheduledBackup(...context)).spec)).to.deep.equal([...new Set(["rclone", "etcdctl", tool])]);
      expect(copied(podOf(scheduledVerification(...context, "@daily")).spec)).to.deep.equal(["rclone", "etcd", tool]);
    });
  }

  it("take values as people write them, and key files as they are", async () => {
    const FILE = "RCLONE_CONFIG_STORE_KEY_FILE";
    const credentials = { [TYPE]: "sftp", [KEY]: "\uFEFFkey\r\n", PORT: 22, ENV_AUTH: true };
    const backup = { remote: "store:a$(B)", credentials, credentialFiles: { [FILE]: "line\n" } };
    const made = scheduledBackup(...(await contextFor(backup)));
    const values = [KEY, "PORT", "ENV_AUTH", `${FILE}.file`].map((name) => secretText(made.secret, name));
    expect(values).to.deep.equal(["key", "22", "true", "line\n"]);
    const { env } = podOf(made).spec.containers[0];
    expect(env).to.deep.include({ name: FILE, value: `/agent/${FILE}.file` });
    expect(env[0].value).to.include("store:a$$(B)");
  });

  it("run as the user's ServiceAccount, with a token for the cloud alone", async () => {
    const workloadIdentity = { serviceAccountName: "mine", podLabels: { use: "true" }, audience: "sts.example" };
    const { metadata, spec } = podOf(shipper(...(await contextFor({ ...store, workloadIdentity })), ""));
    expect(spec).to.include({ serviceAccountName: "mine", automountServiceAccountToken: false });
    expect(metadata.labels).to.include({ use: "true", app: "virtual-garden" });
    const sources = spec.volumes.flatMap(({ projected }) => projected?.sources ?? []);
    expect(sources.flatMap(({ serviceAccountToken }) => serviceAccountToken?.audience ?? [])).to.deep.equal([
      "sts.example",
    ]);
  });

  it("take the image node from a mirror", async () => {
    const imageWith = async (more) =>
      podOf(scheduledBackup(...(await contextFor(store, more)))).spec.containers[0].image;
    expect(await imageWith({ images: { node: "mirror.test/node:22" } })).to.equal("mirror.test/node:22");
    expect(await imageWith({ registryOverrides: { "docker.io": "mirror.test" } })).to.match(
      /^mirror.test\/library\/node:/,
    );
  });
});

describe("the backup key", () => {
  async function decide({ sealed = true, recipients = [], stored, restored, secrets = {} }) {
    const settings = { given: { backup: { sealed } }, recipients };
    const { keys, report } = await decideBackupKeys({ settings, stored, restored, live: { backups: { secrets } } });
    return { keys, pending: report.pending, sealsTo: recipientsOf(settings, keys) };
  }
  const holding = (backupKeys, exportedKeys) => ({ etcd: { backupKeys }, exportedKeys });

  it("seals a new garden's first backup, and is generated once", async () => {
    const first = await decide({});
    expect(first.sealsTo).to.deep.equal([first.keys[0].recipient]);
    expect(await decide({ stored: holding(first.keys) })).to.deep.equal(first);
  });

  it("seals an existing garden's backups only once exports have held it", async () => {
    const { keys, sealsTo, pending } = await decide({ stored: holding() });
    expect([sealsTo.length, pending.length]).to.deep.equal([0, 1]);
    expect(await decide({ stored: holding(keys) })).to.deep.equal({ keys, sealsTo, pending });
    const [{ recipient }] = keys;
    for (const history of [{ stored: holding(keys, [recipient]) }, { restored: holding(keys) }])
      expect(await decide(history)).to.deep.include({ sealsTo: [recipient], pending: [] });
    expect((await decide({ stored: holding(keys), recipients: ["age1user"] })).sealsTo).to.deep.equal([
      recipient,
      "age1user",
    ]);
  });

  it("is never dropped: not when sealing ends, and not when an older state is put back", async () => {
    const { keys: one } = await decide({});
    const { keys: other } = await decide({});
    const ended = await decide({ sealed: false, stored: holding(one), restored: holding([...other, ...one]) });
    expect(ended).to.deep.equal({ keys: [...one, ...other], sealsTo: [], pending: [] });
    const secrets = {
      "virtual-garden-etcd-verify": { data: encodeData({ identities: `${one[0].identity}\n` }) },
      "virtual-garden-etcd-backup": { data: encodeData({ recipients: `${one[0].recipient}\n` }) },
    };
    expect(await decide({ stored: holding(), secrets })).to.deep.include({ keys: one, sealsTo: [one[0].recipient] });
  });
});
