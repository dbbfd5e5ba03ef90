// Times, and the plot's axis. A stamp is RFC 3339 in the report's zone, so it is cut up and never converted.

const clock = (stamp) => stamp.slice(11, 19);
const day = (stamp) => stamp.slice(0, 10);
const dayAndClock = (stamp) => `${day(stamp)} ${clock(stamp)}`;
// Date.parse drops microseconds, which are all that parts the events of a log with no times.
const milliseconds = (stamp) => Date.parse(stamp) + Number(`0.${/\.\d{3}(\d+)/.exec(stamp)?.[1] ?? 0}`);

function duration(ms) {
  const seconds = Math.floor(ms / 1000);
  if (ms > 0 && ms < 1000) return `${Math.round(ms)}ms`;
  if (seconds < 120) return `${seconds}s`;
  if (seconds < 120 * 60) return `${Math.floor(seconds / 60)}m`;
  if (seconds < 48 * 3600) return `${Math.floor(seconds / 3600)}h`;
  return `${Math.floor(seconds / 86400)}d`;
}

// A pause is idle if it is longer than this, and than so many of the session's usual steps.
const IDLE_MS = 120_000, IDLE_STEPS = 10;
// The share of the active time that one idle gap may take on the axis, and that all may.
const GAP_SHARE = 0.04, GAPS_SHARE = 0.12;

// axisOf places each moment from 0 to 1, in proportion to time but with idle gaps shortened.
// Its gaps are the moments that such a gap follows.
function axisOf(times) {
  const steps = times.slice(1).map((time, i) => time - times[i]);
  const usual = Float64Array.from(steps).sort()[(steps.length - 1) >> 1] ?? 0;
  const idle = Math.max(IDLE_MS, IDLE_STEPS * usual);
  const gaps = [...steps.keys()].filter((i) => steps[i] > idle);
  const active = steps.reduce((sum, step) => sum + (step > idle ? 0 : step), 0) || 1;
  const widest = active * Math.min(GAP_SHARE, GAPS_SHARE / gaps.length);
  const places = [0];
  steps.forEach((step, i) => places.push(places[i] + (step > idle ? Math.min(step, widest) : step)));
  // The last moment needs some width too, to show the state that the session ended in.
  const length = places.at(-1) * 1.015 || 1;
  return { places: places.map((place) => place / length), gaps };
}

