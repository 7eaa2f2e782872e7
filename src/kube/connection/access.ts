/** The cluster and user of a kubeconfig's current context, with the kubeconfig's field names. */
export interface ClusterAccess {
  cluster: {
    server: string;
    "certificate-authority-data"?: string;
    "certificate-authority"?: string;
    "insecure-skip-tls-verify"?: boolean;
    "tls-server-name"?: string;
    "proxy-url"?: string;
    "disable-compression"?: boolean;
    /** Holds only the extension for exec plugins. */
    extensions?: { name: string; extension: unknown }[];
  };
  user: {
    token?: string;
    tokenFile?: string;
    username?: string;
    password?: string;
    "client-certificate-data"?: string;
    "client-certificate"?: string;
    "client-key-data"?: string;
    "client-key"?: string;
    as?: string;
    "as-uid"?: string;
    "as-groups"?: string[];
    "as-user-extra"?: Record<string, string[]>;
    exec?: unknown;
    "auth-provider"?: unknown;
  };
}
