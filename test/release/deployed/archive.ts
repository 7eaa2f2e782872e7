// The moments of a garden with its own etcd hold database files. The files are very similar, so they are compressed
// together.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { temporaryFolder } from "../../bed/groundwork.ts";
import { home, releases } from "../frozen.ts";

const archiveOf = (release) => join(home, release, "deployed.tar.br");

/** Version 0.1.0 could not deploy a garden. */
export const releasesWithGarden = () => releases().filter((release) => existsSync(archiveOf(release)));

/** `moments.json`, and the files that it names by their digest. */
export class Archive {
  folder = temporaryFolder();
  moments = {};

  static of(release) {
    const archive = new Archive();
    const input = brotliDecompressSync(readFileSync(archiveOf(release)));
    execFileSync("tar", ["--extract", "--no-same-owner", "-C", archive.folder], { input });
    archive.moments = JSON.parse(archive.read("moments.json").toString());
    return archive;
  }

  read(name) {
    return readFileSync(join(this.folder, name));
  }

  /** Stores a file, and returns its name. */
  add(content) {
    const name = createHash("sha256").update(content).digest("hex").slice(0, 10);
    writeFileSync(join(this.folder, name), content);
    return name;
  }

  write(release) {
    writeFileSync(join(this.folder, "moments.json"), JSON.stringify(this.moments));
    const uniform = ["--owner=0", "--group=0", "--mtime=@0", "--sort=name"];
    const tar = execFileSync("tar", ["--create", ...uniform, "-C", this.folder, "."], { maxBuffer: Infinity });
    const params = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };
    mkdirSync(join(home, release), { recursive: true });
    writeFileSync(archiveOf(release), brotliCompressSync(tar, { params }));
  }
}
