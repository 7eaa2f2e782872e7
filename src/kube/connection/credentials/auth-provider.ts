import type { Issuer } from "./issued.ts";
import { oidcIssuer } from "./oidc.ts";

export interface AuthProvider {
  name?: string;
  config?: Record<string, string>;
}

/**
 * kubectl supports only `oidc`. The other providers come from the client library. They are imported one by one, because
 * the whole library is slow to load.
 */
export function providerIssuer(authProvider: AuthProvider, closing: AbortSignal): Issuer {
  if (authProvider.name === "oidc") return oidcIssuer(authProvider.config ?? {}, closing);
  const user = { name: "user", authProvider };
  return async () => {
    const [{ AzureAuth }, { GoogleCloudPlatformAuth }, { FileAuth }] = await Promise.all([
      import("@kubernetes/client-node/dist/azure_auth.js"),
      import("@kubernetes/client-node/dist/gcp_auth.js"),
      import("@kubernetes/client-node/dist/file_auth.js"),
    ]);
    const provider = [new AzureAuth(), new GoogleCloudPlatformAuth(), new FileAuth()].find((known) =>
      known.isAuthProvider(user),
    );
    if (!provider) throw new Error(`the auth provider ${authProvider.name} is unknown; use an exec plugin`);
    const headers: Record<string, string> = {};
    await provider.applyAuthentication(user, { headers });
    return { token: headers.Authorization?.replace("Bearer ", "").trim() };
  };
}
