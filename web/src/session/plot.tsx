// The plot, which acts as a slider over the session's moments.

import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Plot } from "../data";
import { clamp, clock, stampAt } from "../format";
import { type Loaded, useKeys, useWidth } from "../hooks";
import { axisOf, nearest } from "./axis";
import { HEIGHT, Lanes, LEFT, MODES, RIGHT, SEVERITIES, xOf } from "./lanes";

const NARROWEST = 1e-5;

const MARK_NAMES = new Map(
  Object.entries({
    u: "a prompt",
    r: "a reply",
    c: "a call",
    f: "a failed call",
    k: "a compaction",
    n: "a signal",
    s: "a supported claim",
    q: "a claim that can't be judged",
    w: "a doubtful claim",
    x: "a claim that the record doesn't bear out",
  }),
);

export const isProblem = (mark: string): boolean => mark === "f" || mark === "w" || mark === "x";

function describe(plot: Plot, moment: number): string {
  const pain = SEVERITIES[Number(plot.pain[moment])];
  const mode = MODES[Number(plot.mode[moment])];
  const condition = pain ? [`pain ${pain}`, `fatigue ${((plot.fatigue[moment] ?? 0) / 100).toFixed(2)}`, mode] : [];
  return [clock(stampAt(plot, plot.times[moment] ?? 0)), MARK_NAMES.get(plot.marks.charAt(moment)), ...condition].join(" · ");
}

interface Props {
  loaded: Loaded<Plot>;
  /** The picked one, or -1. */
  moment: number;
  onPick: (moment: number, how: "visit" | "pass") => void;
}

export function PlotView({ loaded, moment, onPick }: Props): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const width = useWidth(box) - LEFT - RIGHT;
  const plot = loaded.value;
  return (
    <div class="plot" ref={box} style={{ height: `${HEIGHT}px` }}>
      {plot && plot.seqs.length > 0 && width > 0 && <Slider plot={plot} width={width} moment={moment} onPick={onPick} />}
      {!plot && <p class="loading">{loaded.error?.message ?? "Reading…"}</p>}
    </div>
  );
}

function Slider({ plot, width, moment, onPick }: { plot: Plot; width: number } & Omit<Props, "loaded">): JSX.Element {
  const axis = useMemo(() => axisOf(plot.times), [plot]);
  const [{ from, span }, setShown] = useState({ from: 0, span: 1 });
  const [hovered, setHovered] = useState(-1);
  const frame = useMemo(() => ({ from, span, width }), [from, span, width]);
  const lanes = useMemo(() => <Lanes plot={plot} axis={axis} frame={frame} />, [plot, axis, frame]);
  const place = axis.places[moment];

  const show = (first: number, length: number) => setShown({ from: clamp(first, 0, 1 - length), span: length });
  const zoom = (factor: number, around = place ?? from + span / 2) => {
    const length = clamp(span / factor, NARROWEST, 1);
    show(around - ((around - from) * length) / span, length);
  };
  // Only a new moment is brought into view, so that panning is free.
  useEffect(() => {
    if (place !== undefined && (place < from || place > from + span)) show(place - span / 2, span);
  }, [place]);

  const placeAt = (event: MouseEvent & { currentTarget: Element }) =>
    from + clamp((event.clientX - event.currentTarget.getBoundingClientRect().left - LEFT) / width, 0, 1) * span;
  const moveBy = (steps: number) => () => onPick(clamp(moment + steps, 0, plot.seqs.length - 1), "pass");
  useKeys({
    ArrowLeft: moveBy(-1),
    ArrowRight: moveBy(1),
    "+": () => zoom(2),
    "=": () => zoom(2),
    "-": () => zoom(0.5),
    "0": () => show(0, 1),
  });

  const cursor = (at: number, style: string) => {
    const x = xOf(frame, axis.places[at] ?? -1);
    return x >= LEFT - 1 && x <= LEFT + width + 1 && <path class={style} d={`M${x} 2V95`} />;
  };
  const hoveredX = xOf(frame, axis.places[hovered] ?? 0);
  return (
    <>
      <div
        id="plot"
        role="slider"
        tabIndex={0}
        aria-label="Moment"
        aria-valuemin={0}
        aria-valuemax={plot.seqs.length - 1}
        aria-valuenow={Math.max(moment, 0)}
        aria-valuetext={describe(plot, Math.max(moment, 0))}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          onPick(nearest(axis, placeAt(event)), "visit");
        }}
        onPointerMove={(event) => {
          const under = nearest(axis, placeAt(event));
          if (event.buttons === 1) onPick(under, "pass");
          setHovered(event.buttons === 0 ? under : -1);
        }}
        onPointerLeave={() => setHovered(-1)}
        onWheel={(event) => {
          event.preventDefault();
          if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) show(from + (event.deltaX / width) * span, span);
          else zoom(Math.exp(-event.deltaY / 200), placeAt(event));
        }}
      >
        <svg width="100%" height={HEIGHT} aria-hidden="true">
          {lanes}
          {cursor(hovered, "hovered")}
          {cursor(moment, "cursor")}
        </svg>
      </div>
      {hovered >= 0 && (
        <span class={`tip ${hoveredX > width / 2 ? "flipped" : ""}`} style={{ left: `${hoveredX}px` }}>
          {describe(plot, hovered)}
        </span>
      )}
      {span < 1 && (
        <button type="button" class="unzoom" onClick={() => show(0, 1)}>
          Show all
        </button>
      )}
    </>
  );
}
