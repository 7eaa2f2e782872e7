import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "chai";
import { terminationMessage } from "../../../cmd/termination-message.ts";
import { groundwork, temporaryFolder } from "../../bed/groundwork.ts";
import { examples, minimal } from "../gardener/inputs.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const crash = (name) => [
  `Deployment/garden/${name} did not roll out`,
  `  | ${name} cannot reach etcd`,
  ...times(30, (index) => `  | frame ${index} ${"x".repeat(900)}`),
  `Correct ${name}, and run again.`,
];

describe("the termination message", () => {
  it("is the whole text, if that fits", () => {
    const text = `${"ä".repeat(2047)}\n.`;
    expect(terminationMessage(text)).to.equal(text);
  });

  for (const [title, lines, kept] of [
    ["one long line", [`It was refused: ${"x".repeat(1e5)}. Check the user.`], ["It was refused", "Check the user."]],
    ["characters of four bytes", times(40, (n) => `${n}: ${"😀".repeat(5000)} end ${n}`), ["9: ", "end 9", "end 39"]],
    ["a long log", crash("one"), ["one did not roll out", "one cannot reach etcd", "lines left out", "Correct one"]],
    ["several failures", ["a", "b", "c"].flatMap(crash), ["a cannot reach", "Correct a", "/b did not", "Correct c"]],
    ["many short lines", times(1000, (n) => `fault ${n}.`), ["fault 0.", "fault 200.", "fault 999."]],
  ]) {
    it(`keeps cause and remedy of ${title}`, () => {
      const message = terminationMessage(lines.join("\n"));
      expect(Buffer.byteLength(message)).to.be.at.most(4096);
      expect(message).not.to.include("\uFFFD");
      for (const text of kept) expect(message).to.include(text);
    });
  }

  it("of a run counts the findings that it leaves out, and quotes no value", async () => {
    const path = join(temporaryFolder(), "termination-log");
    writeFileSync(path, "");
    const unknown = Object.fromEntries(times(200, (n) => [`unknown${n}`, "hunter2"]));
    const { code } = await groundwork(["validate", `--component-descriptor=${examples}/component-descriptor.yaml`], {
      imports: { ...minimal, ...unknown },
      env: { GROUNDWORK_TERMINATION_LOG: path },
    });
    const message = readFileSync(path, "utf8");
    expect(code).to.equal(2);
    expect(Buffer.byteLength(message)).to.be.within(3500, 4096);
    expect(message).to.match(/^Bad input[^]*unknown0\b[^]*\[lines left out: \d+\]\n./);
    expect(message).not.to.include("hunter2");
  });
});
