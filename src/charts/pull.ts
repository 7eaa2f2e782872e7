// Pulls a chart from an OCI registry: first its manifest, and then its one layer.
import type { Image } from "../imports/format.ts";
import { valueAt } from "../kube/json.ts";
import { archiveDigest, ChartError, MAX_ARCHIVE_BYTES } from "./archive.ts";
import { get, type Reply } from "./https.ts";
import { jsonIn, loginFor, registryHost } from "./login.ts";

export interface RegistryAccess {
  /** The text of a `.dockerconfigjson`. */
  dockerConfig: string | undefined;
  ca: string | undefined;
  signal: AbortSignal;
}

const MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json";
const LAYER_TYPE = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";
const SHA256 = /^sha256:[0-9a-f]{64}$/;

/** One repository of a registry. It logs in when the registry asks for that. */
class Repository {
  readonly #host: string;
  readonly #name: string;
  readonly #access: RegistryAccess;
  readonly #login: string | undefined;
  #authorization: string | undefined;

  constructor(repository: string, access: RegistryAccess) {
    const [registry = "", ...path] = repository.split("/");
    this.#host = registryHost(registry);
    this.#name = path.join("/");
    this.#access = access;
    this.#login = loginFor(this.#host, access.dockerConfig);
  }

  async read(path: string, accept: string): Promise<Buffer> {
    const url = new URL(`https://${this.#host}/v2/${this.#name}/${path}`);
    let reply = await this.#get(url, accept, this.#authorization);
    if (reply.status === 401) {
      this.#authorization = await this.#answerTo(reply.headers["www-authenticate"] ?? "");
      if (this.#authorization) reply = await this.#get(url, accept, this.#authorization);
    }
    if (reply.status !== 200) throw this.#refusal(reply.status);
    return reply.body;
  }

  #get(url: URL, accept: string, authorization: string | undefined): Promise<Reply> {
    const headers = { accept, ...(authorization && { authorization }) };
    return get(url, { ...this.#access, headers, maxBytes: MAX_ARCHIVE_BYTES });
  }

  async #answerTo(challenge: string): Promise<string | undefined> {
    if (/^basic\b/i.test(challenge)) return this.#login;
    const parameter = (name: string): string => new RegExp(`\\b${name}="([^"]*)"`, "i").exec(challenge)?.[1] ?? "";
    if (!URL.canParse(parameter("realm"))) return undefined;
    const url = new URL(parameter("realm"));
    if (parameter("service")) url.searchParams.set("service", parameter("service"));
    url.searchParams.set("scope", `repository:${this.#name}:pull`);
    const { status, body } = await this.#get(url, "application/json", this.#login);
    if (status !== 200) throw this.#refusal(status);
    const answer = jsonIn(body.toString());
    const token = valueAt(answer, ["token"]) ?? valueAt(answer, ["access_token"]);
    return typeof token === "string" ? `Bearer ${token}` : undefined;
  }

  /** The answer's text is left out, because a server may repeat the login in it. */
  #refusal(status: number): ChartError {
    return new ChartError(`cannot be pulled: ${this.#host} answers ${status}${this.#remedyFor(status)}`);
  }

  #remedyFor(status: number): string {
    if (status === 404) return ". Check the chart's name and tag";
    if (status !== 401 && status !== 403) return "";
    if (this.#login) return ". Check the login in the Secret of pullSecretRef, and the chart's name";
    if (this.#access.dockerConfig === undefined) return ". Check the chart's name, or give a login in pullSecretRef";
    return ". The Secret of pullSecretRef has no user name and password for this host";
  }
}

function checkDigest(what: string, bytes: Buffer, digest: string): void {
  const found = archiveDigest(bytes);
  if (found !== digest)
    throw new ChartError(`has been changed: its ${what} has the digest ${found}, and not ${digest}`);
}

/** Gives the chart's archive. A digest wins over a tag. Throws a `ChartError`. */
export async function pullChart({ repository, tag, digest }: Image, access: RegistryAccess): Promise<Buffer> {
  const source = new Repository(repository, access);
  const manifest = await source.read(`manifests/${digest ?? tag}`, MANIFEST_TYPE);
  if (digest) checkDigest("manifest", manifest, digest);
  const layers: unknown[] = [valueAt(jsonIn(manifest.toString()), ["layers"])].flat();
  const layer = layers.find((one) => valueAt(one, ["mediaType"]) === LAYER_TYPE);
  const layerDigest = String(valueAt(layer, ["digest"]));
  if (!SHA256.test(layerDigest)) throw new ChartError("is not a Helm chart. Check that it is not the name of an image");
  const archive = await source.read(`blobs/${layerDigest}`, "*/*");
  checkDigest("archive", archive, layerDigest);
  return archive;
}
