export const clusterTexts = [
  "certificate-authority-data",
  "certificate-authority",
  "tls-server-name",
  "proxy-url",
] as const;
export const clusterSwitches = ["insecure-skip-tls-verify", "disable-compression"] as const;
export const userTexts = [
  "token",
  "tokenFile",
  "username",
  "password",
  "client-certificate-data",
  "client-certificate",
  "client-key-data",
  "client-key",
  "as",
  "as-uid",
] as const;

/** The cluster and user of a kubeconfig's current context, spelled as in the file. */
export interface ClusterAccess {
  cluster: Partial<Record<(typeof clusterTexts)[number], string>> & {
    server: string;
    "insecure-skip-tls-verify"?: boolean;
    "disable-compression"?: boolean;
    /** Only the extension for exec plugins is kept. */
    extensions?: { name: string; extension: unknown }[];
  };
  user: Partial<Record<(typeof userTexts)[number], string>> & {
    "as-groups"?: string[];
    "as-user-extra"?: Record<string, string[]>;
    exec?: unknown;
    "auth-provider"?: unknown;
  };
}
