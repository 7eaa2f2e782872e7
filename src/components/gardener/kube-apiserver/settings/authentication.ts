import { certificatesIn } from "../../../../credentials/index.ts";
import { isPlainUrl, type FieldPath, type Findings } from "../../../../imports/index.ts";
import { gardenField } from "../../common/names.ts";
import type { JwtIssuer, KubeApiServerImports } from "./model.ts";

const HTTPS_URL = "must be an https URL without a query, such as https://issuer.example.com";
const RESERVED_KEY = /^([^/]*\.)?(k8s|kubernetes)\.io\//;

/** Reports each value that an earlier item of the list has too. */
function checkUnique(values: (string | undefined)[], pathOf: (index: number) => FieldPath, findings: Findings): void {
  for (const [index, value] of values.entries()) {
    if (value && values.indexOf(value) < index) findings.error(pathOf(index), "is used twice");
  }
}

function checkIssuer(issuer: JwtIssuer["issuer"], path: FieldPath, findings: Findings): void {
  for (const field of ["url", "discoveryURL"] as const) {
    const url = issuer[field];
    if (url !== undefined && !isPlainUrl(url, ["https"])) findings.error([...path, field], HTTPS_URL);
  }
  if (issuer.discoveryURL?.replace(/\/+$/, "") === issuer.url.replace(/\/+$/, "")) {
    findings.error([...path, "discoveryURL"], "must differ from url; leave it out");
  }
  if (issuer.certificateAuthority !== undefined && certificatesIn(issuer.certificateAuthority).length === 0) {
    findings.error([...path, "certificateAuthority"], "must be PEM certificates");
  }
  checkUnique(issuer.audiences, (index) => [...path, "audiences", index], findings);
}

function checkMappings(mappings: JwtIssuer["claimMappings"], path: FieldPath, findings: Findings): void {
  const { username, groups = {}, uid = {}, extra = [] } = mappings;
  for (const [name, { claim, prefix, expression }] of Object.entries({ username, groups })) {
    // Go programs print `groups: {}` for no mapping.
    if (name === "groups" && Object.keys(groups).length === 0) continue;
    if ((claim === undefined) === (expression === undefined)) {
      findings.error([...path, name], "needs either claim or expression");
    } else if ((claim === undefined) !== (prefix === undefined)) {
      findings.error(
        [...path, name, "prefix"],
        claim ? 'is required with claim; write "" for none' : "applies only to a claim",
      );
    }
  }
  if (uid.claim && uid.expression) findings.error([...path, "uid"], "needs either claim or expression");
  const keys = extra.map(({ key }) => key);
  const keyPath = (index: number): FieldPath => [...path, "extra", index, "key"];
  checkUnique(keys, keyPath, findings);
  for (const [index, key] of keys.entries()) {
    if (RESERVED_KEY.test(key)) findings.error(keyPath(index), "has a domain that is reserved for Kubernetes");
  }
}

/** The kube-apiserver compiles the CEL expressions when it starts. They are not checked here. */
function checkRules(entry: JwtIssuer, path: FieldPath, findings: Findings): void {
  const { claimValidationRules: claimRules = [], userValidationRules: userRules = [] } = entry;
  const claimRule = (index: number, ...field: string[]): FieldPath => [
    ...path,
    "claimValidationRules",
    index,
    ...field,
  ];
  for (const [index, { claim, requiredValue, expression, message }] of claimRules.entries()) {
    if (!claim === !expression) findings.error(claimRule(index), "needs either claim or expression");
    else if (claim && message) findings.error(claimRule(index, "message"), "applies only to an expression");
    else if (expression && requiredValue) findings.error(claimRule(index, "requiredValue"), "applies only to a claim");
  }
  for (const field of ["claim", "expression"] as const) {
    const values = claimRules.map((rule) => rule[field]);
    checkUnique(values, (index) => claimRule(index, field), findings);
  }
  const expressions = userRules.map(({ expression }) => expression);
  checkUnique(expressions, (index) => [...path, "userValidationRules", index, "expression"], findings);
}

export function checkAnonymous({ authentication }: KubeApiServerImports, findings: Findings): void {
  const { enabled, conditions = [] } = authentication?.anonymous ?? {};
  if (!enabled && conditions.length > 0) {
    findings.error(
      gardenField("kubeAPIServer", "authentication", "anonymous", "enabled"),
      "must be true with conditions",
    );
  }
}

/** The OpenID Connect issuers, including the issuer that `oidcIssuerURL` describes. */
export function readIssuers(
  { authentication, oidcIssuerURL: url, serviceAccountIssuer }: KubeApiServerImports,
  findings: Findings,
): JwtIssuer[] {
  const listed = authentication?.jwt ?? [];
  const pathOf = (index: number): FieldPath => gardenField("kubeAPIServer", "authentication", "jwt", index);
  const discoveryURLs = listed.map(({ issuer }) => issuer.discoveryURL);
  checkUnique(discoveryURLs, (index) => [...pathOf(index), "issuer", "discoveryURL"], findings);
  const taken = [serviceAccountIssuer, url];
  for (const [index, entry] of listed.entries()) {
    const path = pathOf(index);
    checkIssuer(entry.issuer, [...path, "issuer"], findings);
    checkMappings(entry.claimMappings, [...path, "claimMappings"], findings);
    checkRules(entry, path, findings);
    if (taken.includes(entry.issuer.url))
      findings.error([...path, "issuer", "url"], "is the URL of another issuer too");
    taken.push(entry.issuer.url);
  }
  if (url === undefined) return listed;
  if (!isPlainUrl(url, ["https"])) findings.error(gardenField("kubeAPIServer", "oidcIssuerURL"), HTTPS_URL);
  const claimMappings = { username: { claim: "email", prefix: "" }, groups: { claim: "groups", prefix: "" } };
  return [...listed, { issuer: { url, audiences: ["kube-kubectl"] }, claimMappings }];
}
