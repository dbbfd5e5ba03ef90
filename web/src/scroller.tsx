// The part of a view that scrolls. The browser keeps the place only of a whole document, so this keeps its own.

import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** Which link the reader left a view by, and how far it was scrolled. It is kept as the state of the history's entry. */
interface Departure {
  href: string;
  /** How many earlier links have the same address. */
  repeats: number;
  scrollTop: number;
}

const linksTo = (view: HTMLElement, href: string) => [...view.querySelectorAll("a")].filter((link) => link.href === href);

function noteDeparture(view: HTMLElement, clicked: EventTarget | null): void {
  const link = clicked instanceof Element ? clicked.closest("a") : null;
  if (!link) return;
  const departure: Departure = { href: link.href, repeats: linksTo(view, link.href).indexOf(link), scrollTop: view.scrollTop };
  history.replaceState(departure, "");
}

/** Goes back to a link as soon as the view has loaded it. It returns a function that gives up. */
function returnTo(view: HTMLElement, { href, repeats, scrollTop }: Departure): () => void {
  const observer = new MutationObserver(() => {
    const link = linksTo(view, href)[repeats];
    if (!link) return;
    observer.disconnect();
    view.scrollTop = scrollTop;
    link.focus();
  });
  observer.observe(view, { childList: true, subtree: true });
  return () => observer.disconnect();
}

export function Scroller({ children }: { children: ComponentChildren }): JSX.Element {
  const view = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (!view.current) return;
    // Page Down and Space scroll what has the focus.
    view.current.focus();
    const departure: Departure | null = history.state;
    return departure ? returnTo(view.current, departure) : undefined;
  }, []);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Enter on a link is a click too
    <main class="scroller" tabIndex={-1} ref={view} onClick={(event) => noteDeparture(event.currentTarget, event.target)}>
      {children}
    </main>
  );
}
