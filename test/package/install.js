// Installs the package outside the checkout in both ways that users do, then tests those copies in the bed.
// The installs need the npm registry, which the bed cannot reach, so they come first.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";

const root = resolve(import.meta.dirname, "../..");
const folder = mkdtempSync(join(tmpdir(), "groundwork-package-"));
const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, stdio: ["ignore", "ignore", "inherit"] });

function install(name, source) {
  const project = join(folder, name);
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
  console.log(`Installing from ${name}`);
  run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error", source);
}

try {
  // A repository of its own, so that uncommitted changes are tested too, and dist/ stays as other tests have it.
  const repository = join(folder, "repository");
  const filter = (path) => !/^(node_modules|dist|\.cache|\.git)$/.test(relative(root, path));
  cpSync(root, repository, { recursive: true, filter });
  run(repository, "git", "init", "--quiet");
  run(repository, "git", "add", "--all");
  run(
    repository,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.invalid",
    "commit",
    "--quiet",
    "--no-gpg-sign",
    "-m",
    "Test",
  );
  install("git", `git+file://${repository}`);

  symlinkSync(join(root, "node_modules"), join(repository, "node_modules"));
  run(repository, "npm", "pack", "--loglevel=error", "--pack-destination", folder);
  const tarball = readdirSync(folder).find((name) => name.endsWith(".tgz"));
  install("tarball", join(folder, tarball));

  const env = { ...process.env, INSTALLED_PACKAGES: folder, BED_SKIP_BUILD: "1" };
  process.exitCode = spawnSync("npm", ["test", "--", "test/package"], { cwd: root, env, stdio: "inherit" }).status ?? 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
