import { expect } from "chai";
import { parseDuration, tryParseDuration } from "../../../src/imports/duration.ts";
import { formatImage, parseImage } from "../../../src/imports/image.ts";

const digest = `sha256:${"a".repeat(64)}`;

describe("durations", () => {
  for (const [text, milliseconds] of Object.entries({
    0: 0,
    "90s": 9e4,
    "1h30m": 54e5,
    "1.5h": 54e5,
    "-2ms": -2,
    "500µs": 0.5,
  })) {
    it(`reads ${text}`, () => expect(parseDuration(text)).to.equal(milliseconds));
  }
  for (const text of ["", "5", "1d", "h", "1h 30m", "1h30", "--1s", "3000000h"]) {
    it(`refuses "${text}"`, () => expect(tryParseDuration(text)).to.equal(undefined));
  }
});

describe("image references", () => {
  for (const [text, image] of Object.entries({
    busybox: { repository: "busybox" },
    "team/app:1.0": { repository: "team/app", tag: "1.0" },
    "registry.example:5000/app": { repository: "registry.example:5000/app" },
    "[::1]:5000/app:v1": { repository: "[::1]:5000/app", tag: "v1" },
    [`registry.example/app@${digest}`]: { repository: "registry.example/app", digest },
    [`registry.example:1/a/b:v1@${digest}`]: { repository: "registry.example:1/a/b", tag: "v1", digest },
  })) {
    it(`splits and joins ${text.slice(0, 40)}`, () => {
      expect(parseImage(text)).to.deep.equal(image);
      expect(formatImage(image)).to.equal(text);
    });
  }
  for (const text of ["", "a/App", "app:", "app:v1+build", "app@sha256:12", "a//b", "app v1", `${"a".repeat(900)}!`]) {
    it(`refuses "${text.slice(0, 20)}"`, () => expect(parseImage(text)).to.equal(undefined));
  }
});
