// Each case is set up twice, for Groundwork and for the real kubectl. Both must succeed, or with `fails` both must fail,
// and then our message must hold that text. `kubectlDiffers` gives the reason where kubectl must do the opposite.
import { expect } from "chai";
import { reset } from "../../bed/index.ts";
import { plugins } from "./cases/plugins.ts";
import { proxies } from "./cases/proxies.ts";
import { servers } from "./cases/servers.ts";
import { trust } from "./cases/trust.ts";
import { users } from "./cases/users.ts";
import { Scene } from "./scene.ts";

const distinct = (requests) => [...new Set(requests.map((traits) => JSON.stringify(traits)))].sort().map(JSON.parse);

async function attempt(client, { given, command, check }) {
  const scene = new Scene();
  try {
    await given(scene);
    const result = await (client === "kubectl" ? scene.kubectl() : scene.groundwork(command));
    return { ...result, seen: distinct(scene.seen), check: () => check?.(scene, client, result) };
  } finally {
    scene.close();
  }
}

describe("connections, with kubectl as the control", () => {
  before(reset);

  for (const [subject, cases] of Object.entries({ trust, servers, proxies, users, plugins })) {
    for (const [title, row] of Object.entries(cases)) {
      const { fails, kubectlDiffers } = row;
      it(`${subject}: ${title} ${fails ? "fails" : "works"}${kubectlDiffers ? ", unlike with kubectl" : ""}`, async () => {
        const [control, ours] = await Promise.all([attempt("kubectl", row), attempt("groundwork", row)]);
        expect(control.code === 0, `kubectl: ${control.stderr}`).to.equal(Boolean(fails) === Boolean(kubectlDiffers));
        control.check();

        expect(ours.code, ours.stderr).to.be.oneOf(fails ? [1, 2] : [0]);
        if (fails) expect(ours.stderr).to[fails instanceof RegExp ? "match" : "include"](fails);
        expect(ours.stdout + ours.stderr).not.to.match(/s3cr3t|DeprecationWarning/);
        if (!fails && !kubectlDiffers) expect(ours.seen, "what the front saw").to.deep.equal(control.seen);
        ours.check();
      });
    }
  }
});
