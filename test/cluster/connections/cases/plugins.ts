import { expect } from "chai";
import { runtime } from "../../../bed/index.ts";
import { administrator, base64, EXEC_V1, presenting } from "../scene.ts";

const expirationTimestamp = new Date(Date.now() + 36_000_000).toISOString();
const good = { token: runtime.token };
const refused = { token: "s3cr3t-revoked", expirationTimestamp };
const issued = ({ crt, key }) => ({ clientCertificateData: crt, clientKeyData: key, expirationTimestamp });
const calledTimes = (count) => (scene) => expect(scene.calls).to.have.length(count);

export const shoot = { shootRef: { namespace: "garden-dev", name: "runtime" }, gardenClusterIdentity: "landscape" };
export const extensions = [
  { name: "other", extension: { a: 1 } },
  { name: "client.authentication.k8s.io/exec", extension: shoot },
];

export const plugins = {
  "provideClusterInfo, with the cluster's extension": {
    given(scene) {
      scene.plugin([good], { provideClusterInfo: true });
      scene.set({ extensions, "disable-compression": true, "tls-server-name": "localhost" });
      scene.set({ "certificate-authority-data": undefined, "certificate-authority": scene.file("ca", runtime.ca.crt) });
    },
    check: ({ calls: [{ spec }] }) =>
      expect(spec.cluster).to.deep.equal({
        server: runtime.server,
        "certificate-authority-data": base64(runtime.ca.crt),
        "tls-server-name": "localhost",
        "disable-compression": true,
        config: shoot,
      }),
  },
  "v1beta1, which is told nothing of the cluster unless it asks": {
    given(scene) {
      scene.plugin([good], { apiVersion: `${EXEC_V1}beta1`, interactiveMode: undefined });
      scene.set({ extensions });
    },
    check: ({ calls }) =>
      expect(calls).to.deep.equal([
        { apiVersion: `${EXEC_V1}beta1`, kind: "ExecCredential", spec: { interactive: false } },
      ]),
  },
  v1alpha1: {
    given: (scene) => scene.plugin([good], { apiVersion: `${EXEC_V1}alpha1` }),
    fails: "needs exec.apiVersion",
  },
  "interactiveMode Always, without a terminal": {
    given: (scene) => scene.plugin([good], { interactiveMode: "Always" }),
    fails: "needs a terminal",
  },
  "a plugin on our PATH, which is given another PATH": {
    given(scene) {
      const env = [
        { name: "PATH", value: process.env.PATH },
        { name: "OWN", value: "a b" },
      ];
      scene.plugin([good], {
        command: "login",
        env,
        args: ["$x y"],
        script: `[ "$OWN/$OURS/$1" = 'a b/c/$x y' ] || exit 1`,
      });
      scene.env = { PATH: `${scene.folder}/bin`, OWN: "replaced", OURS: "c" };
    },
  },
  "an answer in YAML": {
    given: (scene) =>
      scene.plugin([], {
        script: `printf 'apiVersion: ${EXEC_V1}\\nkind: ExecCredential\\nstatus:\\n  token: ${runtime.token}\\n'; exit`,
      }),
  },
  "an empty token": { given: (scene) => scene.plugin([{ token: "" }]), fails: "printed no ExecCredential" },
  "a plugin that says where to log in": {
    given: (scene) => scene.plugin([good], { script: "echo 'Enter the code WXYZ' >&2" }),
    check: (_scene, _client, { stderr }) => expect(stderr).to.include("Enter the code WXYZ"),
  },
  "a plugin that fails": {
    given: (scene) => scene.plugin([], { args: ["s3cr3t"], script: "echo 'Your session is over' >&2; exit 3" }),
    fails: "ended with 3: Your session is over",
  },
  "a plugin that is no program": {
    given: (scene) => scene.plugin([], { command: scene.file("text", ""), args: ["s3cr3t"] }),
    fails: "cannot be run (EACCES)",
  },
  "a token that is refused before its expiry": {
    given: (scene) => scene.plugin([refused, good]),
    kubectlDiffers: "it asks again too, but only for its next request",
    check: calledTimes(2),
  },
  "a token whose replacement is refused too": {
    given: (scene) => scene.plugin([refused]),
    fails: "HTTP 401",
    check: calledTimes(2),
  },
  "a client certificate that is refused before its expiry": {
    async given(scene) {
      const expired = await administrator({ notAfter: new Date(Date.now() - 3_600_000) });
      scene.plugin([issued(expired), issued(await administrator())]);
    },
    kubectlDiffers: "it asks again too, but only for its next request",
    check: calledTimes(2),
  },
  "a token and a client certificate together": {
    async given(scene) {
      await scene.front();
      scene.plugin([{ ...good, ...issued(await administrator()) }]);
    },
  },
  "a plugin beside a client certificate, which wins": {
    async given(scene) {
      scene.plugin([refused]);
      Object.assign(scene.user, presenting(await administrator()));
    },
    check: calledTimes(0),
  },
  "a plugin beside a key that has no certificate": {
    async given(scene) {
      scene.plugin([issued(await administrator())]);
      scene.user["client-key-data"] = base64((await administrator()).key);
    },
  },
};
