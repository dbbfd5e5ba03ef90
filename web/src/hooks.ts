// Loading data, keys, and sizes.

import { createContext, type RefObject } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Source, StoreState } from "./data";
import { safe } from "./safe";
import { live } from "./sources/live";

export const SourceContext = createContext<Source>(live);
export const StoreContext = createContext<StoreState | undefined>(undefined);

export const useSource = (): Source => useContext(SourceContext);
export const useStore = (): StoreState | undefined => useContext(StoreContext);

export const asError = (thrown: unknown): Error => (thrown instanceof Error ? thrown : new Error(String(thrown)));

export interface Loaded<T> {
  value?: T;
  error?: Error;
  /** The value is for an earlier key. */
  isStale: boolean;
}

/**
 * Loads again whenever the key or the version changes. One request is under way at a time, and the
 * latest follows it, so a drag or a busy session never queues them up.
 */
export function useLoad<T>(load: () => Promise<T>, key: string, version: unknown = ""): Loaded<T> {
  const [state, setState] = useState<{ key?: string; value?: T; error?: Error }>({});
  const job = useRef({ load, key, isWanted: false, isRunning: false }).current;
  Object.assign(job, { load, key });
  // The key and the version stand for all that load reads.
  useLayoutEffect(() => {
    const run = async () => {
      job.isRunning = true;
      while (job.isWanted) {
        job.isWanted = false;
        const asked = job.key;
        await job.load().then(
          (value) => setState({ key: asked, value }),
          (thrown) => setState((last) => ({ key: asked, value: last.key === asked ? last.value : undefined, error: asError(thrown) })),
        );
      }
      job.isRunning = false;
    };
    job.isWanted = true;
    if (!job.isRunning) void run();
  }, [key, version]);
  return { value: state.value, error: state.key === key ? state.error : undefined, isStale: state.key !== key };
}

/** Acts on keys that are pressed anywhere but in a field. */
export function useKeys(actions: Record<string, () => void>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useEffect(() => {
    const act = (event: KeyboardEvent) => {
      const isInField = event.target instanceof Element && event.target.matches("input, textarea, select");
      const action = Object.hasOwn(latest.current, event.key) ? latest.current[event.key] : undefined;
      if (!action || isInField || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", act);
    return () => removeEventListener("keydown", act);
  }, []);
}

export function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setWidth(element.current?.clientWidth ?? 0));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  return width;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${safe(title)} · ansdb`;
  }, [title]);
}
