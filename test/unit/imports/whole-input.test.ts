import { open, rename } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "chai";
import { projectRoot } from "../../bed/layout.ts";
import { workplace } from "../../bed/workplace.ts";
import { base, entry, read, targetAt } from "../landscape/input.ts";

type Files = Record<string, object | string>;

const times = <T>(count: number, make: (index: number) => T): T[] => Array.from({ length: count }, (_, n) => make(n));
const numbered = (count: number, make: (index: number) => object | string): Files =>
  Object.fromEntries(times(count, (n) => [`${n}.yaml`, make(n)]));
const file = (n: number) => ({ fromFile: `${n}.yaml` });
const withValues = (values: object) => ({
  ...base,
  gardenContents: {
    objects: [
      { apiVersion: "core.gardener.cloud/v1", kind: "ControllerDeployment", metadata: { name: "a" }, helm: { values } },
    ],
  },
});
/** Some 700,000 values in 300 bytes. */
const aliases = (leaf: string): string =>
  [`a0: &a0 ${leaf}`, ...times(5, (n) => `a${n + 1}: &a${n + 1} [${times(n < 4 ? 10 : 60, () => `*a${n}`)}]`)].join(
    "\n",
  );

function place(imports: object, files: Files) {
  const work = workplace({ imports, descriptor: "" });
  for (const [name, content] of Object.entries(files)) work.write(name, content);
  const preload = join(projectRoot, "test/bench/peak-memory.cjs");
  const env = { NODE_OPTIONS: `--require "${preload}"`, PEAK_MEMORY_FILE: "peak", COMPONENT_DESCRIPTOR_PATH: "" };
  return { ...work, start: (line: string) => work.start(line, env) };
}

function seeds(count: number) {
  const seed = (n: number) =>
    entry({ seedCluster: targetAt(`seed-${n}`), gardenServer: "https://garden.example.test" }, `seed-${n}`);
  return place({ ...base, seeds: times(count, file) }, numbered(count, seed));
}

describe("the input as a whole is refused in under 400 MB", () => {
  const cases: Record<string, { values: object; files(): Files; flags?: string; message: string }> = {
    "five levels of ten sources": {
      values: { a: file(0) },
      files: () => numbered(6, (n) => (n < 5 ? { a: times(10, () => file(n + 1)) } : "leaf")),
      message: "limit of 20000 uses of fromFile and fromEnv",
    },
    "a file of 15 MB that is named 200 times": {
      values: { a: times(200, () => file(0)) },
      files: () => numbered(1, () => "text ".repeat(3_000_000)),
      message: "limit of 32 MiB",
    },
    "100 files of 90 levels": {
      values: { a: file(0) },
      files: () =>
        numbered(100, (n) => `${"{a: ".repeat(90)}${n < 99 ? JSON.stringify(file(n + 1)) : 1}${"}".repeat(90)}`),
      message: "limit of 100 levels",
    },
    "files that only name the next one": {
      values: { a: file(0) },
      files: () => numbered(200, (n) => file(n + 1)),
      message: "limit of 100 nested sources",
    },
    "aliases in several sources": {
      values: { a: times(200, () => file(0)) },
      files: () => numbered(1, () => aliases("a")),
      message: "limit of 1000000 values",
    },
    "aliases of a source": {
      values: { a: file(0) },
      files: () => ({
        "0.yaml": aliases("{ fromFile: 1.yaml }").replace(/\n.*$/, ""),
        "1.yaml": "[1, 2]\n".padEnd(4000),
      }),
      message: "limit of 32 MiB",
    },
    "aliases in several overlays": {
      values: {},
      files: () => numbered(1, () => aliases("a")),
      flags: times(50, () => "--overlay 0.yaml").join(" "),
      message: "the overlay makes the imports, overlays and sources together exceed the limit of 1000000 values",
    },
    "two long lists": {
      values: { a: file(0), b: file(1) },
      files: () => numbered(2, () => `[${"1,".repeat(600_000)}1]`),
      message: "holds more than 1000000 values, together with the input before it",
    },
  };
  for (const [title, { values, files, flags = "", message }] of Object.entries(cases)) {
    it(`with ${title}`, async () => {
      const { start, read } = place(withValues(values), files());
      const { code, stderr } = await start(`validate ${flags}`).done;
      expect(stderr).to.include(message);
      expect(code).to.equal(2);
      expect(Number(read("peak")) / 1024).to.be.within(20, 400);
    });
  }
});

describe("small files that multiply a list's entries", () => {
  const files = numbered(2, (n) => JSON.stringify(times(300, () => (n === 0 ? file(1) : {}))));
  for (const [more, message] of [
    [{ seeds: [file(0)] }, "seeds: has more than 2000 entries"],
    [
      { gardenContents: { objects: [file(0)] } },
      "objects: makes the lists of this part together exceed the limit of 20000",
    ],
  ]) {
    it(`are refused with "${message}"`, async () => {
      const { code, stderr } = await place({ ...base, ...more }, files).start("validate").done;
      expect(stderr).to.include(message);
      expect(code).to.equal(2);
    });
  }
});

describe("the library's input", () => {
  it("is limited as a whole too", async () => {
    const overlays = times(40, () => ({ value: { "x-note": "a".repeat(2 ** 20) } }));
    expect((await read(base, { overlays })).errors).to.deep.equal([
      "the overlay makes the imports, overlays and sources together exceed the limit of 33554432 characters",
    ]);
  });
});

describe("a large landscape", () => {
  it("loads with 500 Seeds, each in a file", async () => {
    const { code, stdout, stderr } = await seeds(500).start("validate").done;
    expect(code, stderr).to.equal(0);
    expect(stdout).to.include("seed/seed-499");
  });

  it("loads with 5,000 objects, each in a file", async () => {
    const note = (n: number) => ({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { namespace: "garden", name: `note-${n}` },
      data: Object.fromEntries(times(30, (key) => [key, "text ".repeat(10)])),
    });
    const { start } = place({ ...base, gardenContents: { objects: times(5000, file) } }, numbered(5000, note));
    const { code, stderr } = await start("validate").done;
    expect(code, stderr).to.equal(0);
  });
});

describe("reading regular files", () => {
  it("ends at the deadline", async () => {
    const { code, stderr } = await seeds(500).start("validate --timeout 1ms").done;
    expect(stderr).to.include("passed while reading the input");
    expect(code).to.equal(4);
  });

  it("ends on SIGTERM", async () => {
    // The pipe shows when the reading has begun. A regular file then takes its place.
    const { start, folder } = seeds(500);
    const run = start("validate --overlay pipe");
    const pipe = await open(join(folder, "pipe"), "w");
    await rename(join(folder, "descriptor.yaml"), join(folder, "pipe"));
    await pipe.writeFile("{}");
    await pipe.close();
    run.signal("SIGTERM");
    const { code, stderr } = await run.done;
    expect(stderr).to.include("Stopped by SIGTERM");
    expect(code).to.equal(1);
  });
});
