import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { controlUrl } from "../layout.ts";

/** Serves the operations that `control` calls. Then writes bed.json, which tells the tests that the bed is ready. */
export async function takeOrders(folder, planes, etcd, further) {
  const operations = {
    stopApiServer: (name) => planes[name].apiServer.stop(),
    restartApiServer: (name, flags) => planes[name].restartApiServer(flags),
    withoutControllers: (name, controllers) => planes[name].withoutControllers(controllers),
    pauseWorkloads: (name, paused) => planes[name].pauseWorkloads(paused),
    ...further,
  };
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    try {
      const name = request.url.slice(1);
      if (!operations[name]) throw new Error("this kind of bed cannot do that");
      response.end(JSON.stringify({ result: await operations[name](...(await json(request))) }));
    } catch (error) {
      response.end(JSON.stringify({ error: error.message }));
    }
  });
  await once(server.listen(new URL(controlUrl).port, "127.0.0.1"), "listening");

  const description = { runtime: planes.runtime.description, garden: planes.garden.description, etcd };
  writeFileSync(join(folder, "bed.tmp"), JSON.stringify(description));
  renameSync(join(folder, "bed.tmp"), join(folder, "bed.json"));
}
