// A stand-in for an OCI registry: it only answers pulls.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import { join } from "node:path";
import { dump } from "js-yaml";
import { createCa, issue } from "../bed/certificates.ts";
import { temporaryFolder } from "../bed/index.ts";
import { projectRoot } from "../bed/layout.ts";
import { nodeAddress } from "../node/bed/index.ts";

const OCM = "application/vnd.ocm.software";
const digestOf = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
const tar = (folder, ...args) => execFileSync("tar", ["--create", "-C", folder, ...args]);

export class Registry {
  /** containerd takes plain HTTP from `localhost`. Landscaper's pods insist on TLS. */
  imageHost = "localhost:5000";
  repositoryContext = { type: "ociRegistry", baseUrl: `${nodeAddress}:5443/components` };
  #byDigest = new Map();
  #byTag = new Map();
  #servers = [];

  async start() {
    this.ca = await createCa("registry");
    const { crt, key } = await issue(this.ca, { name: "registry", hosts: [nodeAddress] });
    const answer = ({ url }, response) => {
      if (url === "/v2/") return response.end("{}");
      const found = this.#byTag.get(url) ?? this.#byDigest.get(url.split("/").at(-1));
      if (!found) return response.writeHead(404).end();
      const { mediaType, size, digest, bytes } = found;
      response.writeHead(200, { "content-type": mediaType, "content-length": size, "docker-content-digest": digest });
      response.end(bytes);
    };
    this.#servers = [
      http.createServer(answer).listen(5000, "127.0.0.1"),
      https.createServer({ cert: crt, key }, answer).listen(5443, nodeAddress),
    ];
    await Promise.all(this.#servers.map((server) => once(server, "listening")));
  }

  stop() {
    for (const server of this.#servers) server.close().closeAllConnections();
  }

  #put(mediaType, content) {
    const bytes = Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify(content));
    const entry = { mediaType, digest: digestOf(bytes), size: bytes.length };
    this.#byDigest.set(entry.digest, { ...entry, bytes });
    return entry;
  }

  /** `manifest` is an object, or its exact bytes. */
  tag(repository, tag, manifest) {
    const { mediaType } = Buffer.isBuffer(manifest) ? JSON.parse(manifest.toString()) : manifest;
    this.#byTag.set(`/v2/${repository}/manifests/${tag}`, this.#byDigest.get(this.#put(mediaType, manifest).digest));
  }

  /** A component version with these `images` by resource name, and with the named one of our blueprints. */
  publish({ name, version, images, blueprint, componentReferences = [] }) {
    const resources = Object.entries(images).map(([name, imageReference]) => ({
      name,
      version,
      type: "ociImage",
      relation: "external",
      access: { type: "ociArtifact", imageReference },
    }));
    const layers = [];
    if (blueprint) {
      const mediaType = "application/vnd.gardener.landscaper.blueprint.v1+tar+gzip";
      layers.push(this.#put(mediaType, tar(join(projectRoot, "blueprints", blueprint), "--gzip", ".")));
      resources.push({
        name: "blueprint",
        version,
        type: "landscaper.gardener.cloud/blueprint",
        relation: "local",
        access: { type: "localBlob", mediaType, localReference: layers[0].digest },
      });
    }
    const repositoryContexts = [this.repositoryContext];
    const component = { name, version, provider: "internal", repositoryContexts, componentReferences, resources };
    const folder = temporaryFolder();
    const file = "component-descriptor.yaml";
    writeFileSync(
      join(folder, file),
      dump({ meta: { schemaVersion: "v2" }, component: { ...component, sources: [] } }),
    );
    const componentDescriptorLayer = this.#put(`${OCM}.component-descriptor.v2+yaml+tar`, tar(folder, file));
    this.tag(`components/component-descriptors/${name}`, version, {
      schemaVersion: 2,
      mediaType: "application/vnd.oci.image.manifest.v1+json",
      config: this.#put(`${OCM}.component.config.v1+json`, { componentDescriptorLayer }),
      layers: [componentDescriptorLayer, ...layers],
    });
  }
}
