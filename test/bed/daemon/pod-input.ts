import { posix } from "node:path";

/** Something that the pod refers to does not exist; `reason` is the container's waiting reason. */
export class MissingInput extends Error {
  constructor(reason, message) {
    super(message);
    this.reason = reason;
  }
}

/** The data of a Secret or ConfigMap, as buffers. */
async function dataOf({ client, pod }, kind, { name, optional }, reason) {
  const object = await client.get(kind, `${pod.metadata.namespace}/${name}`);
  if (!object && !optional) throw new MissingInput(reason, `${kind.toLowerCase()} "${name}" not found`);
  const decode = (data, encoding) =>
    Object.entries(data ?? {}).map(([key, value]) => [key, Buffer.from(value, encoding)]);
  return new Map([
    ...decode(object?.data, kind === "Secret" ? "base64" : "utf8"),
    ...decode(object?.binaryData, "base64"),
  ]);
}

async function projectedKeys(context, kind, source) {
  const data = await dataOf(context, kind, source, "ContainerCreating");
  if (!source.items) return [...data];
  const missing = source.items.find(({ key }) => !data.has(key));
  if (missing && !source.optional) {
    throw new MissingInput("ContainerCreating", `references non-existent ${kind.toLowerCase()} key: ${missing.key}`);
  }
  return source.items.filter(({ key }) => data.has(key)).map(({ key, path }) => [path, data.get(key)]);
}

async function token({ client, pod: { metadata, spec } }, { audience, expirationSeconds }) {
  const path = `/api/v1/namespaces/${metadata.namespace}/serviceaccounts/${spec.serviceAccountName}/token`;
  const request = { spec: { audiences: audience ? [audience] : [], expirationSeconds } };
  return (await client.request("POST", path, request)).status.token;
}

function fieldOf({ pod: { metadata, spec }, address }, { fieldPath }) {
  const fields = {
    "metadata.name": metadata.name,
    "metadata.namespace": metadata.namespace,
    "metadata.uid": metadata.uid,
  };
  return { ...fields, "spec.nodeName": spec.nodeName, "status.podIP": address }[fieldPath] ?? "";
}

async function filesOf(context, source) {
  if (source.secret) return projectedKeys(context, "Secret", { name: source.secret.secretName, ...source.secret });
  if (source.configMap) return projectedKeys(context, "ConfigMap", source.configMap);
  if (source.projected)
    return (await Promise.all(source.projected.sources.map((each) => filesOf(context, each)))).flat();
  if (source.serviceAccountToken && context.withTokens) {
    return [[source.serviceAccountToken.path, Buffer.from(await token(context, source.serviceAccountToken))]];
  }
  const fields = source.downwardAPI?.items ?? [];
  return fields.map(({ path, fieldRef = {} }) => [path, Buffer.from(fieldOf(context, fieldRef))]);
}

const expand = (text, env) =>
  text.replace(/\$\$|\$\(([^)]*)\)/g, (whole, name) => (whole === "$$" ? "$" : (env[name] ?? whole)));

async function environmentOf(context, container) {
  const reason = "CreateContainerConfigError";
  const env = {};
  for (const { prefix = "", secretRef, configMapRef } of container.envFrom ?? []) {
    const data = await dataOf(context, secretRef ? "Secret" : "ConfigMap", secretRef ?? configMapRef, reason);
    for (const [key, value] of data) env[prefix + key] = value.toString();
  }
  for (const { name, value = "", valueFrom: { secretKeyRef, configMapKeyRef, fieldRef } = {} } of container.env ?? []) {
    const [kind, ref] = secretKeyRef ? ["Secret", secretKeyRef] : ["ConfigMap", configMapKeyRef];
    if (!ref) {
      env[name] = fieldRef ? fieldOf(context, fieldRef) : expand(value, env);
      continue;
    }
    const found = (await dataOf(context, kind, ref, reason)).get(ref.key);
    if (found) env[name] = found.toString();
    else if (!ref.optional) {
      throw new MissingInput(
        reason,
        `couldn't find key ${ref.key} in ${kind} ${context.pod.metadata.namespace}/${ref.name}`,
      );
    }
  }
  return env;
}

/** What a kubelet would give the pod's first container: `{ files, env, command, args }`, with files by absolute path. */
export async function podInput(context) {
  const { volumes = [], containers, initContainers = [] } = context.pod.spec;
  const contents = new Map(
    await Promise.all(volumes.map(async (volume) => [volume.name, await filesOf(context, volume)])),
  );
  const [env] = await Promise.all([...containers, ...initContainers].map((each) => environmentOf(context, each)));
  const { volumeMounts = [], command = [], args = [] } = containers[0];
  const files = new Map();
  for (const { name, mountPath, subPath } of volumeMounts) {
    for (const [path, content] of contents.get(name)) {
      if (!subPath || subPath === path) files.set(subPath ? mountPath : posix.join(mountPath, path), content);
    }
  }
  return { files, env, command: command.map((word) => expand(word, env)), args: args.map((word) => expand(word, env)) };
}
