// Why kubeconfigs are not loaded by @kubernetes/client-node. Once it agrees with kubectl on all of these, it can be.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { expect } from "chai";
import { Findings } from "../../../src/imports/findings.ts";
import { parseKubeconfig } from "../../../src/imports/kubeconfig/index.ts";
import { temporaryFolder } from "../../bed/index.ts";
import { kubectl } from "./kubectl.ts";

const text = ({ cluster = "", user = "token: t", otherClusters = "" }) => `
current-context: main
contexts: [{ name: main, context: { cluster: main, user: main } }]
clusters: [{ name: main, cluster: { server: "https://api.cluster.invalid", ${cluster} } }, ${otherClusters}]
users: [{ name: main, user: { ${user} } }]
`;

const firstOf = ({ clusters, users }) => ({ cluster: clusters[0].cluster, user: users[0].user });

/** What each makes of the text: `{ cluster, user }`, or `{ error }`. */
async function readings(kubeconfig) {
  const file = join(temporaryFolder(), "kubeconfig");
  writeFileSync(file, kubeconfig);
  const { code, stdout, stderr } = await kubectl(file, ["config", "view", "--minify", "--raw", "--output=json"]);
  const findings = new Findings();
  const ours = parseKubeconfig(kubeconfig, [], findings) ?? { error: findings.errors[0].message };
  const found = { control: code === 0 ? firstOf(JSON.parse(stdout)) : { error: stderr }, ours };
  try {
    const library = new KubeConfig();
    library.loadFromString(kubeconfig);
    return { ...found, library: firstOf(JSON.parse(library.exportConfig())) };
  } catch (error) {
    return { ...found, library: { error: error.message } };
  }
}

describe("@kubernetes/client-node as a loader of kubeconfigs, beside kubectl and ours", () => {
  it("loses fields that decide who the user is and how the server is reached", async () => {
    const { control, ours, library } = await readings(
      text({
        cluster: `disable-compression: true, insecure-skip-tls-verify: yes,
          extensions: [{ name: client.authentication.k8s.io/exec, extension: { shootRef: { name: one } } }]`,
        user: "tokenFile: /run/token, as: jane, as-uid: u1, as-groups: [staff], as-user-extra: { scope: [view] }",
      }),
    );
    expect(ours).to.deep.equal(control);
    expect(library).to.deep.equal({
      cluster: { server: "https://api.cluster.invalid", "insecure-skip-tls-verify": false },
      user: { as: "jane" },
    });
  });

  it("fails on a cluster that is not in use", async () => {
    const { control, ours, library } = await readings(text({ otherClusters: "{ name: old, cluster: {} }" }));
    expect(ours).to.deep.equal(control);
    expect(library.error).to.include("server is missing");
  });

  it("picks one of two clusters of the same name", async () => {
    const twin = '{ name: main, cluster: { server: "https://other.invalid" } }';
    const { control, ours, library } = await readings(text({ otherClusters: twin }));
    expect(control.error).to.include("duplicate name");
    expect(ours.error).to.include("more than one cluster");
    expect(library.cluster.server).to.equal("https://api.cluster.invalid");
  });

  it("quotes the token in a syntax error", async () => {
    const { control, ours, library } = await readings(text({ user: "token: s3cr3t ]" }));
    expect(control.error).not.to.include("s3cr3t");
    expect(ours.error).not.to.include("s3cr3t");
    expect(library.error).to.include("s3cr3t");
  });
});
