import { expect } from "chai";
import { parseDescriptor } from "../../../src/imports/descriptor/index.ts";
import { Findings } from "../../../src/imports/findings.ts";
import { formatImage } from "../../../src/imports/image.ts";
import { versionToDeploy } from "../../../src/imports/version.ts";
import { toYaml } from "../../../src/imports/document/yaml.ts";
import { file, imageResource, lines, refusal, runtimeLine } from "./sample.ts";

const name = "example.test/app";
const hex = "a".repeat(64);
const app = (tag = "v1.2.3", more = {}) => imageResource("app", `registry.example/app:${tag}`, more);
const repositoryContexts = [{ baseUrl: "first.example" }, { baseUrl: "https://last.example:5000/components" }];
const single = (resources, version = "v1.2.3", owner = name) => ({
  component: { name: owner, version, repositoryContexts, resources },
});
const manifestDigest = (value) => ({ hashAlgorithm: "SHA-256", normalisationAlgorithm: "ociArtifactDigest/v1", value });

const local = (mediaType = "application/vnd.oci.image.index.v1+json") => ({
  type: "LocalBlob/v1",
  localReference: `sha256:${hex}`,
  mediaType,
});
const keptIn = (contexts, access) => ({
  component: { ...single([app("1", { access })]).component, repositoryContexts: contexts },
});

function lookUp(document, imported) {
  const findings = new Findings();
  const descriptor = parseDescriptor(typeof document === "string" ? document : toYaml(document), findings);
  const version = versionToDeploy({ descriptor, findings }, { imported, resource: "app", component: name });
  const image = version && descriptor.image("app", { component: name, version });
  return {
    version,
    image: image && formatImage(image),
    errors: lines(findings.errors),
    warnings: lines(findings.warnings),
  };
}

describe("component descriptors", () => {
  const other = single([imageResource("app", "registry.example/namesake:v9.0.0")], "v9.0.0", "example.test/other");
  const v3 = { kind: "ComponentVersion", metadata: { name, version: "v1.2.3" }, spec: { resources: [app()] } };
  for (const [layout, document] of Object.entries({
    "a single v2 descriptor": single([app()]),
    "a list whose first component has a namesake": { components: [other, single([app()])] },
    "a list that holds the component twice": { components: [single([app()]), single([app()])] },
    v3alpha1: v3,
    "several documents": `${toYaml(other)}---\n${toYaml(v3)}`,
    "a component under a name of the user's": single([app()], "v1.2.3", "example.test/copy"),
    "a chart and a bill of materials of the same name": single([
      app("chart", { type: "helmChart" }),
      { name: "app", type: "sbom" },
      app(),
    ]),
    "images for single platforms beside the index": single([
      app("arm", { extraIdentity: { architecture: "arm64" } }),
      app(),
    ]),
    "two versions of the resource": single([
      app("v1.1.0", { version: "v1.1.0" }),
      app("v1.2.3", { version: "v1.2.3" }),
    ]),
    "a broken resource that nobody needs": single([null, imageResource("else", "?"), app()]),
    "a component version that is no version": single([app()], "latest"),
  })) {
    it(`finds image and version in ${layout}`, () => {
      expect(lookUp(document)).to.deep.equal({
        version: "v1.2.3",
        image: "registry.example/app:v1.2.3",
        errors: [],
        warnings: [],
      });
    });
  }

  const aliases = ["ociArtifact", "ociRegistry", "ociImage", "OCIImage"].flatMap((type) => [type, `${type}/v1`]);
  for (const [resource, image] of [
    ...aliases.map((type) => [{ type: "ociArtifact", access: { type, imageReference: "a/b:1" } }, "a/b:1"]),
    [{ access: { type: "relativeOciReference", reference: "team/app:1" } }, "last.example:5000/team/app:1"],
    [{ access: { type: "LocalBlob/v1", globalAccess: { imageReference: "a/b:1" } } }, "a/b:1"],
    [{ type: " ociImage ", access: { type: " OCIImage/v1 ", imageReference: " a/b:1 " } }, "a/b:1"],
    [{ access: local() }, `last.example:5000/components/component-descriptors/${name}@sha256:${hex}`],
    [{ access: { type: "ociArtifact", imageReference: "HTTPS://a.example//b:1" } }, "a.example/b:1"],
    [{ digest: manifestDigest(hex) }, `registry.example/app:v1.2.3@sha256:${hex}`],
    [
      { digest: { ...manifestDigest(hex), normalisationAlgorithm: "genericBlobDigest/v1" } },
      "registry.example/app:v1.2.3",
    ],
  ]) {
    it(`reads ${resource.access?.type ?? resource.digest.normalisationAlgorithm}`, () => {
      expect(lookUp(single([app("v1.2.3", resource)]))).to.deep.include({ image, errors: [] });
    });
  }

  const twoVersions = { components: [single([app("v1.3.0")], "v1.3.0"), single([app()])] };
  for (const [document, message, imported] of [
    [twoVersions, "version: is required, because the component descriptor holds several versions: v1.2.3, v1.3.0"],
    [twoVersions, "keep only one of them, or only one of version v1.4.0", "v1.4.0"],
    [{ components: [single([], "v1.3.0"), single([app()])] }, "has no image resource named app", "v1.3.0"],
    [single([app("latest")], "latest"), "version: is required, because neither the component's version (latest)"],
    [
      single([imageResource("apps", "a:1")]),
      "no image resource named app in component example.test/app; the nearest is apps",
    ],
    [single([app("1", { type: "helmChart" })]), "component.resources[0].type: must be ociImage"],
    [single([app("1"), app("2")]), "is one of several different images named app"],
    [single([app("not a tag")]), "access.imageReference: must be an image reference"],
    [single([app("1", { access: { type: "localBlob" } })]), "no node can pull"],
    [
      single([app("1", { access: local("application/vnd.oci.image.manifest.v1+tar+gzip") })]),
      "names no image manifest",
    ],
    [keptIn([], local()), "add the registry that holds the component to its repositoryContexts"],
    [single([app("1", { access: local(), digest: manifestDigest("b".repeat(64)) })]), "digest.value: differs"],
    [single([app("1", { access: { type: "s3" } })]), "access.type: is s3, which is not an image reference"],
    [
      single([app(`1@sha256:${hex}`, { digest: manifestDigest("b".repeat(64)) })]),
      "differs from the digest in the image reference",
    ],
  ]) {
    it(`says: ${message}`, () => {
      const { image, errors } = lookUp(document, imported);
      expect(image).to.equal(undefined);
      expect(errors.join("\n")).to.include(message);
    });
  }

  it("finds a local image below the repository's subPath", () => {
    const access = local("application/vnd.docker.distribution.manifest.v2+json");
    const { image } = lookUp(keptIn([{ baseUrl: "oci://r.example/", subPath: "team/ocm" }], access));
    expect(image).to.equal(`r.example/team/ocm/component-descriptors/${name}@sha256:${hex}`);
  });

  it("takes two spellings of one pinned image for the same", () => {
    const both = single([app(`v1.2.3@sha256:${hex}`), app("v1.2.3", { digest: manifestDigest(hex) })]);
    expect(lookUp(both).errors).to.deep.equal([]);
  });

  it("lets the imported version choose, with or without its v", () => {
    expect(lookUp(twoVersions, "1.3.0")).to.deep.include({ image: "registry.example/app:v1.3.0", warnings: [] });
  });

  it("warns when the imported version is not the image's", () => {
    expect(lookUp(single([app()]), "v1.4.0").warnings[0]).to.include(
      "belongs to version v1.2.3, but is deployed as v1.4.0",
    );
  });

  it("passes on a reference without tag and digest, with a warning", () => {
    const { image, warnings } = lookUp(single([imageResource("app", "registry.example/app")]));
    expect(image).to.equal("registry.example/app");
    expect(warnings[0]).to.include("neither tag nor digest");
  });

  it("reports a file that is no descriptor once", async () => {
    const found = await refusal(`${runtimeLine}sample: {}`, { descriptorPath: file("other.yaml", "kind: Pod") });
    expect(found).to.have.length(1);
    expect(found[0]).to.match(/^other.yaml:1: the component descriptor must be a v2 list/);
  });
});
