import { certificatesIn } from "../../../../credentials/index.ts";
import { isPlainUrl, type FieldPath, type Findings } from "../../../../imports/index.ts";
import { gardenField } from "../../common/names.ts";
import type { JwtIssuer, KubeApiServerImports } from "./model.ts";

const HTTPS_URL = "must be an https URL without a query, such as https://issuer.example.com";

function checkIssuer({ issuer, claimMappings }: JwtIssuer, path: FieldPath, findings: Findings): void {
  for (const field of ["url", "discoveryURL"] as const) {
    const url = issuer[field];
    if (url !== undefined && !isPlainUrl(url, ["https"])) findings.error([...path, "issuer", field], HTTPS_URL);
  }
  if (issuer.certificateAuthority !== undefined && certificatesIn(issuer.certificateAuthority).length === 0) {
    findings.error([...path, "issuer", "certificateAuthority"], "must be PEM certificates");
  }
  for (const [name, { claim, prefix, expression }] of Object.entries(claimMappings)) {
    const field = [...path, "claimMappings", name];
    if ((claim === undefined) === (expression === undefined)) findings.error(field, "needs either claim or expression");
    else if ((claim === undefined) !== (prefix === undefined)) {
      findings.error(
        [...field, "prefix"],
        claim ? 'is required with claim; write "" for none' : "applies only to a claim",
      );
    }
  }
}

/** The OpenID Connect issuers, including the issuer that `oidcIssuerURL` describes. */
export function readIssuers(
  { authentication, oidcIssuerURL: url, serviceAccountIssuer }: KubeApiServerImports,
  findings: Findings,
): JwtIssuer[] {
  const listed = authentication?.jwt ?? [];
  const taken = [serviceAccountIssuer, url];
  for (const [index, entry] of listed.entries()) {
    const path = gardenField("kubeAPIServer", "authentication", "jwt", index);
    checkIssuer(entry, path, findings);
    if (taken.includes(entry.issuer.url))
      findings.error([...path, "issuer", "url"], "is the URL of another issuer too");
    taken.push(entry.issuer.url);
  }
  if (url === undefined) return listed;
  if (!isPlainUrl(url, ["https"])) findings.error(gardenField("kubeAPIServer", "oidcIssuerURL"), HTTPS_URL);
  const claimMappings = { username: { claim: "email", prefix: "" }, groups: { claim: "groups", prefix: "" } };
  return [...listed, { issuer: { url, audiences: ["kube-kubectl"] }, claimMappings }];
}
