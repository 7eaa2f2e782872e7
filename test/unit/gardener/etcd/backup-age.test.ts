import { expect } from "chai";
import { backupDueMetric, backupMetric, readyMetric } from "../../../../cmd/output/prometheus.ts";
import { backupCheck } from "../../../../src/components/gardener/etcd/backup/age.ts";
import { judge } from "../../../../src/operation/model/evidence.ts";

/** 1 January is a Friday. */
const at = (time, day = 1) => `2027-01-${String(day).padStart(2, "0")}T${time}:00Z`;
const cronJob = (status, spec) => ({ spec: { schedule: "0 * * * *", timeZone: "Etc/UTC", ...spec }, status });
const good = (time, more) => ({ lastSuccessfulTime: at(time), lastScheduleTime: at(time), ...more });

function verdict(live, now) {
  const check = backupCheck(live, new Date(now));
  return judge(check, new Date(now)).reason ?? `ready: ${check.detail}`;
}

describe("the report on backups", () => {
  const running = (time) => ({ lastScheduleTime: at(time), active: [{}] });
  const cases = [
    ["none yet", cronJob({}), at("03:00"), "no backup has succeeded"],
    ["a fresh one", cronJob(good("02:00")), at("03:00"), "ready: the last good backup is 60 min old"],
    ["one that is under way", cronJob(good("02:00", running("03:00"))), at("03:40"), "ready"],
    [
      "a failed one",
      cronJob(good("00:00", { lastScheduleTime: at("03:00") })),
      at("03:00"),
      "the last backup has failed; the last good backup is 3 h old",
    ],
    [
      "a Job that hangs",
      cronJob(good("00:00", running("01:00"))),
      at("00:00", 31),
      "the last good backup is 720 h old",
    ],
    ["no Job at all", cronJob(good("02:00")), at("03:46"), "the last good backup is 106 min old"],
    ["a suspended CronJob", cronJob(good("02:00"), { suspend: true }), at("02:01"), "it is suspended"],
    ["a deleted CronJob", undefined, at("02:01"), "it does not exist"],
    ["30 February", cronJob(good("02:00"), { schedule: "0 0 30 2 *" }), at("02:01"), "its schedule never comes"],
  ];
  for (const [title, live, now, text] of cases)
    it(`for ${title}: ${text}`, () => expect(verdict(live, now).slice(0, text.length)).to.equal(text));

  const schedules = [
    ["* * * * *", at("02:04")],
    ["5/10 * * * *", at("02:35")],
    ["*/90 * * * *", at("03:45")],
    ["@every 1h30m", at("04:15")],
    ["@midnight", at("00:45", 2)],
    ["0 1 ? * mon-fri", at("01:45", 4)],
    ["0 0 15 * sun", at("00:45", 3)],
  ];
  for (const [schedule, due] of schedules) {
    it(`lets a backup of 02:00 on the schedule ${schedule} count until ${due}`, () => {
      const live = cronJob(good("02:00"), { schedule });
      expect(verdict(live, due)).to.match(/^ready/);
      expect(verdict(live, Date.parse(due) + 1000)).to.include("should be at most");
      expect(backupDueMetric([backupCheck(live, new Date(due))]).samples).to.deep.equal([
        { value: Date.parse(due) / 1000 },
      ]);
    });
  }

  it("gives Prometheus the time of the last good one, 0 before the first, and nothing without a backup", () => {
    const checks = [good("02:00", { lastScheduleTime: at("03:00") }), {}].map((status) =>
      backupCheck(cronJob(status), new Date(at("03:00"))),
    );
    expect(backupMetric([...checks, {}]).samples).to.deep.equal([
      { value: Date.parse(at("02:00")) / 1000 },
      { value: 0 },
    ]);
    expect(backupDueMetric([checks[1], {}]).samples).to.deep.equal([{ value: 0 }]);
  });

  it("gives an object with two checks one series, which is 0 if either is not ready", () => {
    const [failing, passing] = [{}, good("02:00")].map((status) => backupCheck(cronJob(status), new Date(at("02:01"))));
    expect(readyMetric([failing, passing]).samples.map(({ value }) => value)).to.deep.equal([false]);
  });
});
