import { expect } from "chai";
import { ServerClock } from "../../../src/kube/connection/clock.ts";

const local = Date.parse("2027-01-01T12:00:00Z");
const dated = (seconds) => new Date(local + seconds * 1000).toUTCString();

describe("a server's clock", () => {
  for (const [title, dates, seconds] of [
    ["is ours before any answer", [], 0],
    ["is ours without a readable date", [undefined, "soon"], 0],
    ["is ours within the header's precision", [dated(-1)], 0],
    ["can be behind", [dated(-28_800)], -28_800],
    ["can be ahead", [dated(600)], 600],
    ["is not set back by an answer that came late", [dated(-20), dated(0), dated(-40)], 0],
  ]) {
    it(title, () => {
      const clock = new ServerClock();
      for (const date of dates) clock.recordDate(date, local);
      expect(clock.offsetMs).to.equal(seconds * 1000);
    });
  }
});
