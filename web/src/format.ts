// Numbers and times. A stamp is already in the right zone, so it is cut up and never converted.

import type { Plot, Stamp } from "./data";

export const clock = (stamp: Stamp): string => stamp.slice(11, 19);
export const day = (stamp: Stamp): string => stamp.slice(0, 10);
export const minute = (stamp: Stamp): string => `${day(stamp)} ${stamp.slice(11, 16)}`;

const dayNames = new Intl.DateTimeFormat("en-GB", { weekday: "long", day: "numeric", month: "long", year: "numeric", timeZone: "UTC" });

export const longDay = (stamp: Stamp): string => dayNames.format(Date.parse(day(stamp)));

/** Date.parse drops microseconds, which are all that parts the events of a log with no times. */
export function milliseconds(stamp: Stamp): number {
  return Date.parse(stamp) + Number(`0.${/\.\d{3}(\d+)/.exec(stamp)?.[1] ?? 0}`);
}

/** Returns the day and the clock of a time in a session, without an offset. */
export function stampAt(plot: Plot, time: number): Stamp {
  const moment = Math.max(lastAtMost(plot.times, time), 0);
  const offset = plot.offsets.findLast((o) => o.from <= moment)?.seconds ?? 0;
  return new Date(time + 1000 * offset).toISOString().slice(0, 19);
}

export function duration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  if (seconds < 120) return `${seconds}s`;
  if (seconds < 120 * 60) return `${Math.floor(seconds / 60)}m`;
  if (seconds < 48 * 3600) return `${Math.floor(seconds / 3600)}h`;
  return `${Math.floor(seconds / 86400)}d`;
}

const numbers = new Intl.NumberFormat("en-US");
const dollarAmounts = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

export const number = (n: number): string => numbers.format(n);
export const count = (n: number, noun: string): string => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** An unknown cost is a dash, and never 0. */
export function dollars(cost: number | null): string {
  if (cost === null) return "–";
  return cost > 0 && cost < 0.005 ? "<$0.01" : dollarAmounts.format(cost);
}

export const clamp = (n: number, least: number, most: number): number => Math.min(Math.max(n, least), most);

export const sum = (values: number[]): number => values.reduce((total, n) => total + n, 0);

/** Returns the position of the last of some rising numbers that is no more than a limit, or -1. */
export function lastAtMost(values: ArrayLike<number>, limit: number): number {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((values[middle] ?? Infinity) <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
