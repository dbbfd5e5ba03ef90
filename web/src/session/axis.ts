// The plot's axis of time, on which idle gaps are shortened.

import { lastAtMost } from "../format";

/** A pause is idle if it is longer than this, and than so many of the session's usual steps. */
const IDLE_MS = 120_000;
const IDLE_STEPS = 10;
/** The share of the active time that one idle gap may take on the axis, and that all may. */
const GAP_SHARE = 0.04;
const GAPS_SHARE = 0.12;

export interface Axis {
  /** Each moment's place, from 0 to 1. */
  places: Float64Array;
  /** The moments that an idle gap follows, with its length. */
  gaps: { after: number; length: number }[];
}

export function axisOf(times: number[]): Axis {
  const steps = Float64Array.from(times.slice(1), (time, i) => time - (times[i] ?? time));
  const idle = Math.max(IDLE_MS, IDLE_STEPS * (steps.toSorted()[(steps.length - 1) >> 1] ?? 0));
  const gaps: Axis["gaps"] = [];
  let active = 0;
  steps.forEach((length, after) => {
    if (length > idle) gaps.push({ after, length });
    else active += length;
  });
  const widest = (active || 1) * Math.min(GAP_SHARE, GAPS_SHARE / gaps.length);
  const places = new Float64Array(times.length);
  let place = 0;
  steps.forEach((step, i) => {
    place += step > idle ? Math.min(step, widest) : step;
    places[i + 1] = place;
  });
  // The last moment needs some width too, to show the state that the session ended in.
  const length = place * 1.015 || 1;
  return { places: places.map((each) => each / length), gaps };
}

export function nearest({ places }: Axis, place: number): number {
  const before = Math.max(lastAtMost(places, place), 0);
  return (places[before + 1] ?? Infinity) - place < place - (places[before] ?? 0) ? before + 1 : before;
}
