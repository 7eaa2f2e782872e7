// For `node --require`: a stand-in for a machine whose clock is SHIFT_HOURS ahead. TLS still uses the real clock.
const shiftMs = Number(process.env.SHIFT_HOURS) * 3_600_000;
const RealDate = Date;

globalThis.Date = class extends RealDate {
  constructor(...given) {
    super(...(given.length > 0 ? given : [RealDate.now() + shiftMs]));
  }

  static now() {
    return RealDate.now() + shiftMs;
  }

  static [Symbol.hasInstance](value) {
    return value instanceof RealDate;
  }
};
