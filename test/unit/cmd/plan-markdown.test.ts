import { expect } from "chai";
import { parsers } from "prettier/plugins/markdown";
import { originIn } from "../../../cmd/origin.ts";
import { planMarkdown } from "../../../cmd/output/plan-markdown.ts";
import { gardenContents } from "../../../src/components/garden-contents/index.ts";
import { Refusal } from "../../../src/operation/model/refusal.ts";
import { groundwork } from "../../bed/groundwork.ts";

const GITHUB_LIMIT = 65_536;
const CODE = "loss-0123456789ab";
const EMPTY = { changes: [], restarts: [], keyChanges: [], steps: [], effects: [], losses: [], pending: [] };

const part = (name, report = {}) => ({ name, component: gardenContents, value: { ...EMPTY, ...report } });
const refused = (name, message) => ({ name, component: gardenContents, error: new Refusal(message) });
const change = (name, outcome, fields = []) => ({
  cluster: "garden",
  ref: { kind: "ConfigMap", name },
  outcome,
  fields,
});
const field = (before, after) => ({ path: ["data", "a"], before, after });
const lossy = (text, given = false) => ({ losses: [text], confirmation: { code: CODE, given } });
const comment = (results, warnings = []) => planMarkdown({ results, warnings, all: false });
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** All that a Markdown parser reads as something else than code. */
async function outsideCode(markdown) {
  const textOf = ({ type, value = "", url = "", children = [] }) =>
    type === "code" || type === "inlineCode" ? "" : [value, url, ...children.map(textOf)].join("");
  return textOf(await parsers.markdown.parse(markdown, {}));
}

describe("a plan in Markdown", () => {
  it("shows a change as a diff, with deletions first and unchanged lines unmarked", () => {
    const changes = [change("a", "changed", [field("- x\n- old", "- x\n- new")]), change("b", "deleted")];
    expect(comment([part("contents", { changes })]).split("\n")).to.deep.equal([
      "## Groundwork: changes",
      "",
      "Plan: 0 to create, 1 to change, 1 to delete, 0 unchanged.",
      "",
      "#### In the garden",
      "",
      "```diff",
      "-  delete  ConfigMap/b",
      "!  change  ConfigMap/a",
      "!      data.a:",
      "          - x",
      "-        - old",
      "+        - new",
      "```",
    ]);
  });

  for (const [results, headline] of [
    [[part("a"), part("b")], "no changes"],
    [[part("a"), part("b", { steps: ["Rotate"] })], "changes"],
    [[part("a", lossy("x", true)), part("b", lossy("y"))], "losses need a confirmation"],
    [[part("a", lossy("x", true))], "changes, with confirmed losses"],
    [[part("a"), refused("b", "no")], "the plan has failed"],
  ]) {
    it(`can have the headline "${headline}"`, () =>
      expect(comment(results).split("\n")[0]).to.equal(`## Groundwork: ${headline}`));
  }

  it("puts refusals and losses before the parts, the warnings and the changes", () => {
    const changes = [change("a", "created")];
    const results = [part("control-plane", { changes }), part("contents", lossy("Gone.")), refused("seed/a", "No.")];
    const text = comment(results, ["Mind this."]);
    expect(text.match(/^###.*/gm)).to.deep.equal([
      "### Refused: `seed/a`",
      "### Losses: `contents`",
      "### Parts",
      "### Warnings",
      "#### `control-plane`: In the garden",
    ]);
    expect(text).to.include(`--confirm ${CODE}`).and.include("Mind this.").and.not.include("cut");
  });

  for (const text of [
    "```\n@EVIL\n```",
    "\n````````\n# EVIL",
    "\r```\r@EVIL",
    "` @EVIL `` | EVIL |",
    "~~~\n</code></pre></details><img src=EVIL>",
    "\n\n[EVIL](https://example.com/EVIL)\n\n<!--",
    `${"`".repeat(1200)}\n@EVIL`,
  ]) {
    it(`keeps ${JSON.stringify(text.slice(0, 50))} as text, wherever it stands`, async () => {
      const changes = [change(text, "changed", [field(text, `${text}!`), { path: [text], after: text }])];
      const markdown = comment([part(text, { changes, steps: [text], ...lossy(text) }), refused(text, text)], [text]);
      expect(markdown).to.include("EVIL");
      expect(await outsideCode(markdown))
        .to.include("Further steps")
        .and.not.include("EVIL");
    });
  }

  it("shows characters that would reverse the text", () =>
    expect(comment([refused("a", "x\u202ey")])).to.include("x\\u202ey"));

  it("shortens the longest diff, and keeps every object and the small diffs", () => {
    const long = many(20_000, (index) => `line ${index}`).join("\n");
    const changes = [change("a", "changed", [field(undefined, long)]), change("b", "changed", [field("old", "new")])];
    const text = comment([part("contents", { changes })]);
    expect(Buffer.byteLength(text)).to.be.within(55_000, GITHUB_LIMIT);
    const missing = 20_000 - text.match(/line \d+/g).length;
    expect(text).to.include(`It lacks ${missing} lines.`).and.include(`… lines cut: ${missing}\n`);
    expect(text).to.include("data.a: old → new");
  });

  it("keeps the deletion, the refusal and the code among thousands of changes", () => {
    const changes = [...many(5_000, (index) => change(`größe-${index}`, "created")), change("last", "deleted")];
    const text = comment([part("a", { changes }), part("b", { changes, ...lossy("Gone.") }), refused("c", "No.")]);
    expect(Buffer.byteLength(text)).to.be.below(GITHUB_LIMIT);
    expect(text.match(/delete {2}ConfigMap\/last/g)).to.have.length(2);
    expect(text)
      .to.include(CODE)
      .and.include("No.")
      .and.match(/… and \d+ more, which are cut/);
  });

  for (const [what, results] of [
    ["one endless line", [refused("a", "ü".repeat(200_000))]],
    ["500 refused parts", many(500, (index) => refused(`seed/${index}`, "No. ".repeat(100)))],
    ["500 parts with losses", many(500, (index) => part(`seed/${index}`, lossy("Gone.")))],
  ]) {
    it(`fits ${what}, and says that errors or losses are cut`, () => {
      const text = comment(results, many(5_000, String));
      expect(Buffer.byteLength(text)).to.be.below(GITHUB_LIMIT);
      expect(text).to.match(/It lacks \d+ lines, \d+ of them about errors and losses/);
    });
  }

  it("is printed for bad input too", async () => {
    const { code, stdout, stderr } = await groundwork(["plan", "--output", "markdown", "--imports", "absent.yaml"]);
    expect(code).to.equal(2);
    expect(stdout).to.match(/^## Groundwork: the plan has failed\n[^]*### Bad input\n\n```text\n.*absent\.yaml/);
    expect(stderr).to.include("absent.yaml");
  });
});

describe("the commit and the person of a run", () => {
  const github = { GITHUB_SHA: "abc", GITHUB_ACTOR: "alice" };
  for (const [variables, commit, person] of [
    [{ USER: "root" }, undefined, undefined],
    [github, "abc", "alice"],
    [{ ...github, GITHUB_TRIGGERING_ACTOR: "bob" }, "abc", "bob"],
    [{ ...github, GITHUB_EVENT_NAME: "schedule" }, "abc", undefined],
    [{ CI_COMMIT_SHA: "def", GITLAB_USER_LOGIN: "carol" }, "def", "carol"],
    [{ ...github, GROUNDWORK_COMMIT: "v7", GROUNDWORK_PERSON: "dan" }, "v7", "dan"],
    [{ ...github, GROUNDWORK_COMMIT: "", GROUNDWORK_PERSON: " " }, "abc", "alice"],
  ]) {
    it(`are ${commit} and ${person} with ${JSON.stringify(variables)}`, () =>
      expect(originIn(variables)).to.deep.equal({ commit, person }));
  }
});
