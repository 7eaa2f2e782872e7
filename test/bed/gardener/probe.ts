import http from "node:http";
import https from "node:https";

/** Whether a container's HTTP probe passes. Like a kubelet, it does not verify certificates. */
export function probe({ httpGet: { scheme, port, path } }, { ports = [] }, host) {
  const number = ports.find(({ name }) => name === port)?.containerPort ?? port;
  const options = {
    host,
    port: number,
    path,
    agent: false,
    rejectUnauthorized: false,
    signal: AbortSignal.timeout(15_000),
  };
  return new Promise((resolve) => {
    (scheme === "HTTPS" ? https : http)
      .get(options, (response) => resolve(response.resume().statusCode < 400))
      .on("error", () => resolve(false));
  });
}
