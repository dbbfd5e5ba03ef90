// The plot's drawing: lanes of pain, fatigue, mode and events. It has a shape or two for each
// pixel at most, however many moments there are.

import type { JSX } from "preact";
import type { Plot } from "../data";
import { clock, day, duration, lastAtMost, stampAt } from "../format";
import type { Axis } from "./axis";

export const LEFT = 58;
export const RIGHT = 12;
export const HEIGHT = 112;

export const SEVERITIES = ["clear", "watch", "ache", "block"];
export const MODES = ["FAST", "SLOW", "HANDOFF"];

const LANES = {
  pain: { top: 6, height: 21 },
  fatigue: { top: 32, height: 21 },
  mode: { top: 58, height: 9 },
  events: { top: 72, height: 20 },
};
const BOTTOM = 94;
const LABEL_EVERY = 130;

/** The part of the axis that is shown. */
export interface Frame {
  from: number;
  span: number;
  width: number;
}

export const xOf = (frame: Frame, place: number): number => LEFT + ((place - frame.from) / frame.span) * frame.width;

interface Run {
  x: number;
  width: number;
  value: number;
}

/** Returns stretches of pixels with one value. A pixel has the worst of its moments, so no spike is lost. */
function runsOf({ places }: Axis, frame: Frame, valueAt: (moment: number) => number): Run[] {
  const runs: Run[] = [];
  let moment = Math.max(lastAtMost(places, frame.from), 0);
  for (let x = LEFT; x < LEFT + frame.width; x++) {
    let value = valueAt(moment);
    while (xOf(frame, places[moment + 1] ?? Infinity) < x + 1) {
      moment++;
      value = Math.max(value, valueAt(moment));
    }
    const last = runs.at(-1);
    if (last?.value === value) last.width++;
    else runs.push({ x, width: 1, value });
  }
  return runs.filter((run) => run.value >= 0);
}

const digitAt = (digits: string) => (moment: number) => ((digits[moment] ?? "-") === "-" ? -1 : Number(digits[moment]));

const { top: EVENTS, height: TALL } = LANES.events;
const tick = (inset: number, width: number) => (x: number) => `M${x - width / 2} ${EVENTS + inset}h${width}v${TALL - inset}h${-width}z`;
const diamond = (r: number) => (x: number) => `M${x} ${EVENTS + 6 - r}l${r} ${r}l${-r} ${r}l${-r} ${-r}z`;

/** Each mark's letters, style and shape. Later ones are drawn over earlier ones. */
const MARKS: [string, string, (x: number) => string][] = [
  ["crn", "plain", tick(13, 1.5)],
  ["k", "ink", tick(0, 1.5)],
  ["u", "accent", tick(0, 2.5)],
  ["f", "bad", tick(7, 2.5)],
  ["q", "plain claim", diamond(4)],
  ["s", "good claim", diamond(4.5)],
  ["w", "warn claim", diamond(5.5)],
  ["x", "bad claim", diamond(6.5)],
];

function Events({ plot, axis, frame }: Props): JSX.Element {
  const pixels = new Map<string, Set<number>>();
  const last = lastAtMost(axis.places, frame.from + frame.span);
  for (let i = lastAtMost(axis.places, frame.from - 1e-12) + 1; i <= last; i++) {
    const mark = plot.marks.charAt(i);
    pixels.set(mark, (pixels.get(mark) ?? new Set<number>()).add(Math.round(xOf(frame, axis.places[i] ?? 0))));
  }
  return (
    <>
      {MARKS.map(([letters, style, shape]) => (
        <path
          key={letters}
          class={`mark ${style}`}
          d={[...letters].flatMap((letter) => [...(pixels.get(letter) ?? [])].map(shape)).join("")}
        />
      ))}
    </>
  );
}

/** The axis is not linear, so each label stands at a moment, and gives that moment's time. */
function Times({ plot, axis, frame }: Props): JSX.Element {
  const labels: JSX.Element[] = [];
  let lastDay = day(stampAt(plot, plot.times[0] ?? 0));
  for (let free = LEFT; ; ) {
    const moment = lastAtMost(axis.places, frame.from + ((free - LEFT) / frame.width) * frame.span - 1e-12) + 1;
    const x = xOf(frame, axis.places[moment] ?? Infinity);
    if (x > LEFT + frame.width - 50) break;
    const stamp = stampAt(plot, plot.times[moment] ?? 0);
    labels.push(
      <text key={moment} x={x} y={BOTTOM + 12}>
        {day(stamp) === lastDay ? clock(stamp) : `${stamp.slice(5, 10)} ${stamp.slice(11, 16)}`}
      </text>,
    );
    [lastDay, free] = [day(stamp), x + LABEL_EVERY];
  }
  return <>{labels}</>;
}

function Gaps({ axis, frame }: Props): JSX.Element {
  return (
    <>
      {axis.gaps.map(({ after, length }) => {
        const left = Math.max(xOf(frame, axis.places[after] ?? 0) + 2, LEFT);
        const width = Math.min(xOf(frame, axis.places[after + 1] ?? 0) - 2, LEFT + frame.width) - left;
        return (
          width >= 1 && (
            <g key={after} class="idle">
              <rect x={left} y={4} width={width} height={BOTTOM - 5} />
              {width > 24 && (
                <text x={left + width / 2} y={EVENTS + 14} text-anchor="middle">
                  {duration(length)}
                </text>
              )}
            </g>
          )
        );
      })}
    </>
  );
}

interface Props {
  plot: Plot;
  axis: Axis;
  frame: Frame;
}

export function Lanes(props: Props): JSX.Element {
  const { plot, axis, frame } = props;
  const { pain, fatigue, mode } = LANES;
  const floor = fatigue.top + fatigue.height;
  const worn = runsOf(axis, frame, (moment) => plot.fatigue[moment] ?? -1);
  const line = worn.map((run) => `L${run.x} ${floor - (fatigue.height * run.value) / 100}h${run.width}`).join("");
  return (
    <g>
      {Object.entries(LANES).map(([label, lane]) => (
        <g key={label}>
          <text x={LEFT - 8} y={lane.top + lane.height / 2 + 4} text-anchor="end">
            {label}
          </text>
          <rect class="lane" x={LEFT} y={lane.top} width={frame.width} height={lane.height} rx={2} />
        </g>
      ))}
      {runsOf(axis, frame, digitAt(plot.pain)).map(({ x, width, value }) => {
        const height = Math.max((pain.height * value) / 3, 1.5);
        return <rect key={x} class={`pain${value}`} x={x} y={pain.top + pain.height - height} width={width} height={height} />;
      })}
      {worn[0] && <path class="worn" d={`M${worn[0].x} ${floor}${line}V${floor}`} />}
      {runsOf(axis, frame, digitAt(plot.mode)).map(({ x, width, value }) => (
        <rect key={x} class={`mode${value}`} x={x} y={mode.top} width={width} height={mode.height} />
      ))}
      <Gaps {...props} />
      <Events {...props} />
      <Times {...props} />
    </g>
  );
}
