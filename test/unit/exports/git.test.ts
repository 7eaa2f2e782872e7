// The git program makes each repository, and says what `git add` really takes.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "chai";
import { gitRefusal, ignoreRuleFor } from "../../../src/exports/git.ts";
import { temporaryFolder } from "../../bed/groundwork.ts";

const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null" };

function repository(files, script = "") {
  const root = temporaryFolder();
  execFileSync("git", ["init", "--quiet"], { cwd: root, env });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const commit = "commit() { git -c user.name=t -c user.email=t@example.test commit --quiet --allow-empty -m t; }";
  execFileSync("sh", ["-ec", `${commit}\n${script}`], { cwd: root, env, stdio: "pipe" });
  return root;
}

function gitAddTakes(file) {
  writeFileSync(file, "keys");
  return spawnSync("git", ["add", "--dry-run", "."], { cwd: dirname(file), env, encoding: "utf8" }).stdout.includes(
    "xports",
  );
}

describe("exports with keys in a git work tree", () => {
  const NOT_IGNORED = "does not ignore it";
  const TRACKED = "which tracks it";
  const ignoring = { ".gitignore": "exports.yaml\n" };

  for (const [title, files, script, path, refusal] of [
    ["with no rule", {}, "", "exports.yaml", NOT_IGNORED],
    ["in a folder that does not exist yet", {}, "", "a/b/exports.yaml", NOT_IGNORED],
    ["with a rule", ignoring, "", "a/exports.yaml", undefined],
    ["in an ignored folder", { ".gitignore": "out/\n" }, "", "out/a/exports.yaml", undefined],
    ["with a rule for another folder", { ".gitignore": "/exports.yaml\n" }, "", "a/exports.yaml", NOT_IGNORED],
    ["with a rule that is taken back", { ...ignoring, "a/.gitignore": "!*.yaml\n" }, "", "a/exports.yaml", NOT_IGNORED],
    ["with a rule in .git/info/exclude", { ".git/info/exclude": "exports.yaml\n" }, "", "exports.yaml", undefined],
    ["tracked in spite of a rule", { ...ignoring, "exports.yaml": "" }, "git add -f .", "exports.yaml", TRACKED],
    ["announced by git add -N", { ...ignoring, "exports.yaml": "" }, "git add -fN .", "exports.yaml", TRACKED],
    [
      "tracked in a linked work tree",
      { ...ignoring, "exports.yaml": "" },
      "git add -f .; commit; git worktree add linked",
      "linked/exports.yaml",
      TRACKED,
    ],
    ["in an inner repository with no rule", ignoring, "git init inner", "inner/exports.yaml", NOT_IGNORED],
    [
      "with an index that the library cannot read",
      { ...ignoring, "exports.yaml": "" },
      "git add -f .; git update-index --index-version 4",
      "exports.yaml",
      "Its index cannot be read",
    ],
  ]) {
    it(`are ${refusal ? "refused" : "allowed"} ${title}`, async () => {
      const file = join(repository(files, script), path);
      const refused = await gitRefusal(file);
      if (refusal) expect(refused).to.include(refusal);
      else expect(refused).to.equal(undefined);
      expect(gitAddTakes(file)).to.equal(refusal !== undefined);
    });
  }

  it("are judged by where a link leads", async () => {
    const root = repository({});
    const outside = temporaryFolder();
    symlinkSync(join(outside, "real.yaml"), join(root, "out"));
    symlinkSync(root, join(outside, "in"));
    expect(await gitRefusal(join(root, "out"))).to.equal(undefined);
    expect(await gitRefusal(join(outside, "in/exports.yaml"))).to.include(NOT_IGNORED);
  });

  it("are allowed by the rule that the refusal gives, whatever the file's name", async () => {
    const name = "#![a] exports*.yaml ";
    const root = repository({ ".gitignore": `${ignoreRuleFor(name)}\n` });
    expect(await gitRefusal(join(root, name))).to.equal(undefined);
    expect(gitAddTakes(join(root, name))).to.equal(false);
  });
});
