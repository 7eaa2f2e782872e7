import { expect } from "chai";
import { X509Certificate } from "node:crypto";
import { certificateRequest } from "../bed/gardenlet/request.ts";
import { runtime } from "../bed/index.ts";
import { isReal } from "../node/bed/index.ts";
import { inTime, reconcile } from "../node/scenario.ts";
import { anonymous, describeGarden, gardenOf, landscape, listSeeds } from "../node/virtual-garden/landscape.ts";

const REQUESTS = "/apis/certificates.k8s.io/v1/certificatesigningrequests";
const SEED_USER = "gardener.cloud:system:seed:first";

describeGarden("a gardenlet's way into the garden", () => {
  let exports, garden, gardenlet;
  const secrets = () => gardenlet.raw("GET", "/api/v1/namespaces/kube-system/secrets");

  it("gives the holder of a bootstrap token a certificate for 48 hours", async () => {
    ({ exports } = await landscape.succeed(reconcile));
    garden = await gardenOf(exports);
    const stringData = {
      "token-id": "abcdef",
      "token-secret": "0123456789abcdef",
      "usage-bootstrap-authentication": "true",
    };
    await garden.request("POST", "/api/v1/namespaces/kube-system/secrets", {
      metadata: { name: "bootstrap-token-abcdef" },
      type: "bootstrap.kubernetes.io/token",
      stringData,
    });
    const bootstrapper = await gardenOf(exports, { ...anonymous, token: "abcdef.0123456789abcdef" });
    const { object, key } = await certificateRequest("first");
    const filed = await inTime(() => bootstrapper.request("POST", REQUESTS, object));
    // The stand-in for Gardener's controller manager approves nothing.
    const status = { conditions: [{ type: "Approved", status: "True" }] };
    if (!isReal) await garden.request("PUT", `${REQUESTS}/seed-csr-first/approval`, { ...filed, status });

    const signed = await inTime(
      async () => (await bootstrapper.request("GET", `${REQUESTS}/seed-csr-first`)).status.certificate,
    );
    const crt = Buffer.from(signed, "base64").toString();
    expect(Date.parse(new X509Certificate(crt).validTo) - Date.now()).to.be.closeTo(48 * 3_600_000, 600_000);
    gardenlet = await gardenOf(exports, { crt, key });
    const review = await gardenlet.request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {});
    expect(review.status.userInfo.username).to.equal(SEED_USER);
  });

  it("confines it with the seed authorizer", async () => {
    expect((await secrets()).status).to.equal(403);
    if (isReal) expect(await listSeeds(gardenlet)).to.deep.equal([]);
  });

  it("still confines it after one run has rotated the admission controller's CA", async () => {
    const imports = { certificateRotation: { id: "one" } };
    const { exports: rotated } = await landscape.succeed(["reconcile", "--timeout=28m"], imports);
    expect(rotated.pending).to.deep.equal([]);
    expect(rotated.gardenerAdmissionControllerCA.rotated).to.equal(true);
    expect(rotated.gardenerAdmissionControllerCABundle).to.equal(rotated.gardenerAdmissionControllerCA.crt);
    // If the kube-apiserver did not trust the new CA, the answer would be 500.
    await inTime(async () => expect((await secrets()).status).to.equal(403));
  });

  it("fails only the gardenlet while the admission controller is away, and a run repairs that", async () => {
    await runtime.delete("Deployment", "garden/gardener-admission-controller");
    await inTime(async () => expect((await secrets()).status).to.equal(500));
    expect(await listSeeds(garden)).to.deep.equal([]);
    await landscape.succeed(reconcile);
    await inTime(async () => expect((await secrets()).status).to.equal(403));
  });

  it("gives back the blanket role before the kube-apiserver stops asking", async () => {
    const { stderr } = await landscape.succeed(reconcile, { rbac: { seedAuthorizer: { enabled: false } } });
    expect(stderr.indexOf("ClusterRoleBinding/gardener.cloud:system:seeds")).to.be.within(
      0,
      stderr.indexOf("Deployment/garden/virtual-garden-kube-apiserver"),
    );
    await inTime(async () => expect((await secrets()).status).to.equal(200));
  });
});
