// Installs the package outside the checkout in both ways that users do: from git, and from a tarball.
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join, relative } from "node:path";
import { temporaryFolder } from "../bed/groundwork.ts";
import { runIn } from "../bed/host/run.ts";
import { projectRoot } from "../bed/layout.ts";

/** A repository of its own, so that uncommitted changes are tested too, and the dist/ that other tests use stays as it is. */
async function copyProject(repository) {
  const filter = (path) => !/^(node_modules|dist|\.cache|\.git)$/.test(relative(projectRoot, path));
  await cp(projectRoot, repository, { recursive: true, filter });
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  await runIn(repository, "git", "init");
  await runIn(repository, "git", "add", "--all");
  await runIn(repository, "git", ...author, "commit", "--quiet", "--no-gpg-sign", "--message=Test");
}

async function install(project, source) {
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
  await runIn(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source);
}

/** Sets INSTALLED_PACKAGES to a folder with the projects `git` and `tarball`. */
export async function installPackages() {
  const folder = temporaryFolder();
  const repository = join(folder, "repository");
  await copyProject(repository);
  await install(join(folder, "git"), `git+file://${repository}`);

  symlinkSync(join(projectRoot, "node_modules"), join(repository, "node_modules"));
  await runIn(repository, "npm", "pack", "--pack-destination", folder);
  const tarball = readdirSync(folder).find((name) => name.endsWith(".tgz"));
  await install(join(folder, "tarball"), join(folder, tarball));
  process.env.INSTALLED_PACKAGES = folder;
}
