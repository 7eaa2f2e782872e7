import { writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";

/** Writes a gzipped tar file with these files in one folder. A new archive is readable only by its owner. */
export async function writeArchive(path: string, folder: string, files: Record<string, string>): Promise<void> {
  const archive = pack();
  const bytes = buffer(archive as AsyncIterable<Buffer>);
  for (const name of Object.keys(files).sort()) archive.entry({ name: `${folder}/${name}` }, files[name] ?? "");
  archive.finalize();
  await writeFile(path, gzipSync(await bytes), { mode: 0o600 });
}
