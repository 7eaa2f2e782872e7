import { expect } from "chai";
import fc from "fast-check";
import { formatIni, parseIni } from "../../../src/imports/ini/syntax.ts";

const withoutLines = (sections) =>
  sections.map(({ name, subsection, entries }) => ({
    name,
    subsection,
    entries: entries.map(({ key, value }) => ({ key, value })),
  }));

describe("INI as the cloud providers read it", () => {
  for (const [line, value] of [
    ["k=v", "v"],
    ["  k \t=  two words \t", "two words"],
    ["k = v ; comment", "v"],
    ["k = v#comment", "v"],
    ['k = "a;b#c" # comment', "a;b#c"],
    ['k = " padded "', " padded "],
    ['k = a"b c"d', "ab cd"],
    ["k = 'single'", "'single'"],
    ["k = a=b", "a=b"],
    [String.raw`k = "domain\\user\t\n\""`, 'domain\\user\t\n"'],
    [String.raw`k = a\"b`, 'a"b'],
    ["k = a \\\n  b", "a   b"],
    ["k = a\\\r\nb\r\n", "ab"],
    ["k =", ""],
    ['k = ""', ""],
    ["k ; no value", undefined],
  ]) {
    it(`reads ${JSON.stringify(line)}`, () => {
      expect(parseIni(`[s]\n${line}`)[0].entries).to.deep.equal([{ key: "k", value, line: 2 }]);
    });
  }

  it("reads headers with subsections, blanks and comments, and counts continued lines", () => {
    const sections = parseIni('# one\n; two\n[ A ] ; three\nk = a\\\nb\n[B "x \\"y\\" ]"]\r\n[C"z"]');
    expect(sections.map(({ name, subsection, line }) => [name, subsection, line])).to.deep.equal([
      ["A", undefined, 3],
      ["B", 'x "y" ]', 6],
      ["C", "z", 7],
    ]);
  });

  for (const [text, line, message] of [
    ["password = hunter2", 1, /needs a \[Section\]/],
    ["[s]\n\npassword: hunter2", 3, /expected key = value/],
    ["[s]\nmy_password = hunter2", 2, /letters, digits and hyphens/],
    ['[s]\npassword = "hunter2\nk = v"', 2, /not closed/],
    ["[s]\npassword = domain\\hunter2", 2, /backslash/],
    ['[s]\npassword = "domain\\hunter2"', 2, /backslash/],
    ["[s]\nk = a\\\nhunter2\\", 3, /ends in a backslash/],
    ["[s]\nk =\u00a0hunter2", 2, /unusual space/],
    ["[s]\nk = hunter2\u00a0 ; note", 2, /unusual space/],
    ["[hunter2", 1, /expected \[Section\]/],
    ["[s hunter2]", 1, /expected \[Section\]/],
    ['[s ""]', 1, /expected \[Section\]/],
    ["[s] password = hunter2", 1, /expected \[Section\]/],
    ["# old Mac\r[s]\rpassword = hunter2", 1, /lone CR/],
    ["[\0s\0]\0", 1, /UTF-8/],
  ]) {
    it(`refuses ${JSON.stringify(text)} with its line, and quotes none of it`, () => {
      expect(() => parseIni(text))
        .to.throw(message)
        .that.satisfies((error) => error.line === line && !error.message.includes("hunter2"));
    });
  }

  it("reads back whatever it writes", () => {
    const text = (units, minLength) => fc.string({ unit: fc.constantFrom(...units), minLength });
    const name = fc.stringMatching(/^[A-Za-z][A-Za-z0-9-]{0,8}$/);
    const plain = fc.record({ key: name, value: fc.option(text("a é\t\n\"\\;#=[]'n", 0), { nil: undefined }) });
    const subsection = fc.option(text('a ;#"\\]', 1), { nil: undefined });
    const sections = fc.array(fc.record({ name, subsection, entries: fc.array(plain) }));
    fc.assert(
      fc.property(sections, (given) => {
        expect(withoutLines(parseIni(formatIni(given)))).to.deep.equal(withoutLines(given));
      }),
      { seed: 8, numRuns: 200 },
    );
  });
});
