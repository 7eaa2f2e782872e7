import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { expect } from "chai";
import { issue } from "../../bed/certificates.ts";
import { gardenerDescriptor, gardenerImports } from "../../bed/gardener/index.ts";
import { groundwork, reset, runtime, targetFor, temporaryFolder } from "../../bed/index.ts";

const base64 = (text) => Buffer.from(text).toString("base64");

describe("kubeconfigs, against a real API server", () => {
  let folder, client, proxy;
  const tunnels = [];

  /** `delete` on an empty cluster is the shortest run that needs an administrator's rights. */
  function run(user, cluster = {}) {
    const kubeconfig = {
      "current-context": "main",
      contexts: [{ name: "main", context: { cluster: "main", user: "main" } }],
      clusters: [
        {
          name: "main",
          cluster: { server: runtime.server, "certificate-authority-data": base64(runtime.ca.crt), ...cluster },
        },
      ],
      users: [{ name: "main", user }],
    };
    const imports = gardenerImports({ virtual: false }, { runtimeCluster: targetFor(JSON.stringify(kubeconfig)) });
    writeFileSync(join(folder, "imports.json"), JSON.stringify(imports));
    return groundwork(["delete", "--timeout=60s", "--imports", join(folder, "imports.json")], {
      descriptor: gardenerDescriptor(),
    });
  }

  async function expectAccess(user, cluster) {
    const { code, stderr } = await run(user, cluster);
    expect(code, stderr).to.equal(0);
  }

  const plugin = (status, more = {}) => ({
    exec: {
      apiVersion: "client.authentication.k8s.io/v1",
      interactiveMode: "Never",
      command: "./plugin",
      args: ["an argument"],
      env: [
        {
          name: "ANSWER",
          value: JSON.stringify({ apiVersion: "client.authentication.k8s.io/v1", kind: "ExecCredential", status }),
        },
      ],
      ...more,
    },
  });

  before(async () => {
    await reset();
    folder = temporaryFolder();
    client = await issue(runtime.clientCa, { name: "someone", groups: ["system:masters"] });
    const files = {
      token: `${runtime.token}\n`,
      "ca.crt": runtime.ca.crt,
      "client.crt": client.crt,
      "client.key": client.key,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const script = '#!/bin/sh\nprintf "%s\\n%s\\n" "$1" "$KUBERNETES_EXEC_INFO" > "$0.called"\nprintf %s "$ANSWER"\n';
    writeFileSync(join(folder, "plugin"), script, { mode: 0o755 });

    // It tunnels to the bed's API server alone, whatever it is asked for.
    const { hostname, port } = new URL(runtime.server);
    proxy = createServer().on("connect", (request, socket) => {
      tunnels.push({ to: request.url, authorization: request.headers["proxy-authorization"] });
      const upstream = connect(Number(port), hostname, () => {
        socket.write("HTTP/1.1 200 OK\r\n\r\n");
        socket.pipe(upstream).pipe(socket);
      });
      for (const end of [socket, upstream]) end.on("error", () => [socket, upstream].forEach((each) => each.destroy()));
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
  });

  after(() => proxy.close());

  it("a token works, and a wrong one is refused without being printed", async () => {
    await expectAccess({ token: runtime.token });
    const { code, stderr } = await run({ token: "a-token-that-nobody-issued" });
    expect(code).to.equal(1);
    expect(stderr)
      .to.match(/Unauthorized|401/)
      .and.not.to.include("nobody-issued");
  });

  it("a token file and a CA file are found beside the imports", () =>
    expectAccess({ tokenFile: "token" }, { "certificate-authority-data": null, "certificate-authority": "ca.crt" }));

  it("a token file and a CA file work after PowerShell has saved them as UTF-16", async () => {
    writeFileSync(join(folder, "token-16"), `\uFEFF${runtime.token}\r\n`, "utf16le");
    writeFileSync(join(folder, "ca-16.crt"), `\uFEFF${runtime.ca.crt.replaceAll("\n", "\r\n")}`, "utf16le");
    const cluster = { "certificate-authority-data": null, "certificate-authority": "ca-16.crt" };
    await expectAccess({ tokenFile: "token-16" }, cluster);
  });

  it("a client certificate works from files and inline", async () => {
    await expectAccess({ "client-certificate": "client.crt", "client-key": join(folder, "client.key") });
    await expectAccess({ "client-certificate-data": base64(client.crt), "client-key-data": base64(client.key) });
  });

  it("an exec plugin gets its arguments and KUBERNETES_EXEC_INFO, and gives a token", async () => {
    await expectAccess(plugin({ token: runtime.token }, { provideClusterInfo: true }));
    const [argument, info] = readFileSync(join(folder, "plugin.called"), "utf8").split("\n");
    expect(argument).to.equal("an argument");
    expect(JSON.parse(info)).to.nested.include({
      apiVersion: "client.authentication.k8s.io/v1",
      kind: "ExecCredential",
      "spec.interactive": false,
      "spec.cluster.server": runtime.server,
      "spec.cluster.certificate-authority-data": base64(runtime.ca.crt),
    });
  });

  it("an exec plugin gives a client certificate", () =>
    expectAccess(plugin({ clientCertificateData: client.crt, clientKeyData: client.key })));

  it("a missing plugin is named with its install hint", async () => {
    const { code, stderr } = await run(
      plugin({}, { command: "absent-login", installHint: "Install it from our tools page." }),
    );
    expect(code).to.equal(1);
    expect(stderr).to.include("absent-login").and.to.include("Install it from our tools page.");
  });

  it("a plugin's unreadable answer is not printed", async () => {
    const { code, stderr } = await run(plugin({}, { env: [{ name: "ANSWER", value: "s3cr3t" }] }));
    expect(code).to.equal(1);
    expect(stderr).to.include("plugin").and.not.to.include("s3cr3t");
  });

  it("impersonation gives the other user's rights, and only those", async () => {
    await expectAccess({
      token: runtime.token,
      as: "jane",
      "as-groups": ["staff", "system:masters"],
      "as-user-extra": { "a/b": ["c"] },
    });
    const { code, stderr } = await run({ token: runtime.token, as: "jane" });
    expect(code).to.equal(1);
    expect(stderr).to.match(/permission|forbidden/i);
  });

  it("tls-server-name decides which name is verified, unless verification is off", async () => {
    await expectAccess({ token: runtime.token }, { "tls-server-name": "localhost" });
    const wrongName = { "tls-server-name": "other.invalid" };
    expect((await run({ token: runtime.token }, wrongName)).stderr).to.include("other.invalid");
    await expectAccess(
      { token: runtime.token },
      { ...wrongName, "certificate-authority-data": null, "insecure-skip-tls-verify": true },
    );
  });

  it("proxy-url carries the traffic, with its credentials", async () => {
    const proxied = {
      server: "https://api.cluster.invalid:6443",
      "proxy-url": `http://me:p%40ss@127.0.0.1:${proxy.address().port}`,
    };
    await expectAccess(
      { "client-certificate": "client.crt", "client-key": "client.key" },
      { ...proxied, "tls-server-name": "localhost" },
    );
    expect(tunnels).to.deep.include({ to: "api.cluster.invalid:6443", authorization: `Basic ${base64("me:p@ss")}` });
  });
});
