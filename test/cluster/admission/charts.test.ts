import { dirname } from "node:path";
import { gzipSync } from "node:zlib";
import { expect } from "chai";
import { checkArchive, pullChart, renderChart } from "../../../src/charts/index.ts";
import { chartOf } from "../../bed/admission/charts.ts";
import { digestOf, hasRegistry, LOGIN, registryCa, serve, startRegistry } from "../../bed/admission/registry.ts";
import { hasHelm } from "../../bed/helm.ts";
import { rejection } from "../library/library.ts";

const { signal } = new AbortController();
const archive = chartOf({ one: "kind: ConfigMap" });
const faultOf = async (work) => (await rejection(work)).message;

for (const auth of ["password", "token"]) {
  describe(`pulling from a real registry that asks for a ${auth}${hasRegistry ? "" : " (needs docker-registry)"}`, () => {
    let registry, digest;
    const pull = (image, access) =>
      pullChart(
        { repository: `${registry.host}/charts/one`, ...image },
        { dockerConfig: registry.dockerConfig(), ca: registryCa.crt, signal, ...access },
      );

    before(async function () {
      if (!hasRegistry) this.skip();
      registry = await startRegistry(auth);
      digest = await registry.push("charts/one", "latest", archive);
    });
    after(() => registry?.stop());

    it("gives the archive by tag and by digest, and a digest wins", async () => {
      expect(await pull({ tag: "latest" })).to.deep.equal(archive);
      expect(await pull({ tag: "missing", digest })).to.deep.equal(archive);
    });

    it("takes a login as docker login writes it", async () => {
      const auths = { [`https://${registry.host}/v2/`]: { auth: btoa(`${LOGIN.username}:${LOGIN.password}`) } };
      expect(await pull({ tag: "latest" }, { dockerConfig: JSON.stringify({ auths }) })).to.deep.equal(archive);
    });

    it("names the cause of each failure", async () => {
      await registry.push("charts/one", "image", archive, "application/vnd.oci.image.layer.v1.tar+gzip");
      const cases = [
        [{ dockerConfig: registry.dockerConfig({ ...LOGIN, password: "wrong" }) }, /answers 401. Check the login/],
        [{ dockerConfig: undefined }, /answers 401.*give a login in pullSecretRef/],
        [{ dockerConfig: '{"auths":{"other.test":{"auth":"YTpi"}}}' }, /no user name and password for this host/],
        [{ ca: undefined }, /private CA, name it in caBundleSecretRef/],
        [{}, /answers 404. Check the chart's name and tag/, "missing"],
        [{}, /is not a Helm chart/, "image"],
      ];
      for (const [access, expected, tag = "latest"] of cases)
        expect(await faultOf(pull({ tag }, access))).to.match(expected);
    });

    it("refuses a changed layer", async () => {
      registry.overwrite(digestOf(archive), Buffer.from(archive).fill(1, 20, 21));
      expect(await faultOf(pull({ digest }))).to.match(/has been changed: its archive has the digest/);
    });
  });
}

describe("pulling from a stand-in registry that misbehaves", () => {
  const layers = [{ mediaType: "application/vnd.cncf.helm.chart.content.v1.tar+gzip", digest: digestOf(archive) }];
  const servers = [];
  afterEach(() => servers.splice(0).forEach((server) => server.stop()));

  async function started(listener) {
    servers.push(await serve(listener));
    return servers.at(-1).host;
  }

  async function pullWith(answerForBlob, image = { tag: "v1" }) {
    const host = await started(({ url, headers }, response) => {
      if (!headers.authorization) return response.writeHead(401, { "www-authenticate": "Basic" }).end();
      return url.includes("/manifests/") ? response.end(JSON.stringify({ layers })) : answerForBlob(response);
    });
    const dockerConfig = JSON.stringify({ auths: { [host]: LOGIN } });
    return pullChart({ repository: `${host}/one`, ...image }, { dockerConfig, ca: registryCa.crt, signal });
  }

  const redirectTo = (location) => (response) => response.writeHead(307, { location }).end();

  it("gives the login to no server that it is redirected to, even if that server asks", async () => {
    const logins = [];
    const store = await started(({ url, headers }, response) => {
      logins.push(headers.authorization);
      if (url === "/blob") return response.end(archive);
      response.writeHead(401, { "www-authenticate": `Bearer realm="https://${headers.host}/token"` }).end();
    });
    expect(await pullWith(redirectTo(`https://${store}/blob`))).to.deep.equal(archive);
    expect(await faultOf(pullWith(redirectTo(`https://${store}/asking`)))).to.include("answers 401");
    expect(logins).to.deep.equal([undefined, undefined]);
  });

  it("refuses plain HTTP, an endless layer, and a manifest with another digest", async () => {
    expect(await faultOf(pullWith(redirectTo("http://127.0.0.1:1/blob")))).to.include("is not https");
    expect(await faultOf(pullWith((response) => response.write(Buffer.alloc(1 << 20))))).to.include(
      "more than 512 KiB",
    );
    expect(await faultOf(pullWith(() => {}, { digest: digestOf("other") }))).to.include("its manifest has the digest");
  });

  it("tries again after a server error", async () => {
    const statuses = [503, 200];
    expect(await pullWith((response) => response.writeHead(statuses.shift()).end(archive))).to.deep.equal(archive);
  });
});

describe(`rendering with the real Helm${hasHelm ? "" : " (needs Helm)"}`, () => {
  const { PATH, TMPDIR } = process.env;
  const release = { name: "one", namespace: "here", kubeVersion: "v1.34.3+k3s1", values: { text: "a: b,c\n$(x)" } };
  const render = (template) => renderChart(chartOf({ template }), release, signal);

  beforeEach(function () {
    if (!hasHelm) this.skip();
    process.env.PATH = `${dirname(process.env.BED_HELM)}:${PATH}`;
  });
  afterEach(() => {
    Object.assign(process.env, { PATH, TMPDIR });
    if (TMPDIR === undefined) delete process.env.TMPDIR;
  });

  it("keeps the values as text, and reads the output as Kubernetes does", async () => {
    const template = "{ mode: 0420, text: {{ toJson .Values.text }}, minor: {{ .Capabilities.KubeVersion.Minor }} }";
    expect(await render(template)).to.deep.equal([{ mode: 272, text: release.values.text, minor: 34 }]);
  });

  it("needs no writable temporary folder", async () => {
    const chart = chartOf({ template: "a: 1" });
    process.env.TMPDIR = "/nowhere";
    expect(await renderChart(chart, release, signal)).to.deep.equal([{ a: 1 }]);
  });

  it("says why a chart fails, and bounds its sizes", async () => {
    expect(await faultOf(render('{{ fail "no region" }}'))).to.match(/cannot be rendered: .*no region$/);
    expect(await faultOf(render('a: {{ repeat 9000000 "x" }}'))).to.include("more than 8 MiB");
    expect(() => checkArchive(gzipSync(Buffer.alloc(17 << 20)))).to.throw("unpacks to more than 16 MiB");
    expect(() => checkArchive(Buffer.alloc(1 << 20))).to.throw("larger than 512 KiB");
    expect(() => checkArchive(archive.subarray(0, 40))).to.throw("is not a whole .tgz file");
  });
});
