export {
  expiryOf,
  fingerprint,
  normaliseCertificates,
  parseCertificate,
  parseCertificates,
  RENEWAL_POINT,
  renewAt,
  type Certificate,
  type Usage,
} from "./certificate.ts";
export { isSignedBy, longestLastingCA } from "./chain.ts";
export { authorityProblems, formatTime, leafProblems, type LeafDemands, type Problem } from "./check.ts";
export { PkiError, attempt } from "./error.ts";
export { issueAuthority, issueLeaf } from "./issue.ts";
export {
  algorithmOf,
  generateKey,
  normaliseKey,
  normalisePair,
  normaliseSigningKey,
  type KeyAlgorithm,
  type Pair,
} from "./key.ts";
export { covers } from "./names.ts";
export { bundleOf } from "./pem.ts";
export { canonicalAddress, canonicalHost } from "./address.ts";
export { leafRenewAt, reissueReason, type Reissue } from "./reissue.ts";
export { DAY_MS, type AuthoritySpec, type LeafSpec } from "./spec.ts";
