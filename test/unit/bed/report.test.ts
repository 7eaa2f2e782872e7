import { expect } from "chai";
import { summary } from "../../bed/host/report.ts";

const passed = { title: "good.test.ts", code: 0, output: "  ✔ sees 7 failing pods\n\n  2 passing (1s)\n  1 pending\n" };
const failure = (number, log = "") =>
  `  ${number}) a run\n       test ${number}:\n${log}     Error: words ${number}\n\n`;
const failed = (title, ...failures) => ({
  title,
  code: failures.length,
  output: `  ✔ works\n\n  1 passing (1s)\n\u001b[31m  ${failures.length} failing\u001b[0m\n\n${failures.join("")}`,
});

describe("the end of a test run", () => {
  it("has only the totals when nothing failed", () =>
    expect(summary([passed, passed])).to.equal("In all: 4 passing, 2 pending, 0 failing"));

  it("repeats the failures of every process, and names each", () => {
    const text = summary([failed("the unit tests", failure(1), failure(2)), passed, failed("a.test.ts", failure(1))]);
    expect(text)
      .to.include(`In the unit tests:\n${failure(2)}In a.test.ts:\n${failure(1)}`)
      .and.match(/4 passing, 1 pending, 3 failing\n {2}failed: the unit tests\n {2}failed: a.test.ts$/)
      .and.not.include("✔");
  });

  it("keeps both ends of failures with long logs", () => {
    const log = "a line of the log\n".repeat(500);
    const text = summary([failed("a.test.ts", failure(1, log), failure(2, log))]);
    for (const words of ["test 1:", "words 1", "test 2:", "words 2"]) expect(text).to.include(words);
    expect(text.split("\n")).to.have.length.below(220);
  });

  it("has the output of a process that never reported", () =>
    expect(summary([{ title: "a.test.ts", code: 1, output: "SyntaxError: no such export\n" }])).to.include(
      "In a.test.ts:\nSyntaxError: no such export",
    ));
});
