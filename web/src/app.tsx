// The frame round every view, and the choice of view.

import type { JSX } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import type { Name } from "./data";
import { count, minute } from "./format";
import { StoreContext, useKeys, useLoad, useSource, useStore } from "./hooks";
import { Message } from "./parts";
import { address, go, type Route, seqOf, useRoute } from "./route";
import { Scroller } from "./scroller";
import { SessionView } from "./session/session";
import { switchTheme } from "./theme";
import { ClaimsView } from "./views/claims";
import { EventView } from "./views/event";
import { OverviewView } from "./views/overview";
import { QueryView } from "./views/query";
import { SearchView } from "./views/search";
import { SessionsView } from "./views/sessions";
import { SkillsView } from "./views/skills";

const POLL_MS = 1000;

const VIEWS = [
  { path: "", label: "Overview", View: OverviewView },
  { path: "sessions", label: "Sessions", View: SessionsView },
  { path: "claims", label: "Claims", View: ClaimsView },
  { path: "search", label: "Search", View: SearchView },
  { path: "query", label: "Query", View: QueryView, needsServer: true },
  { path: "skills", label: "Skills", View: SkillsView },
];

function sessionOf({ path: [view, agent, ...parts] }: Route): Name | undefined {
  return view === "session" && agent !== undefined ? { agent, session: parts.join("/") } : undefined;
}

/** Counts seconds, while the page can be seen. */
function useTick(isWanted: boolean): number {
  const [tick, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => isWanted && !document.hidden && setTick((n) => n + 1), POLL_MS);
    return () => clearInterval(timer);
  }, [isWanted]);
  return tick;
}

export function App(): JSX.Element {
  const source = useSource();
  const route = useRoute();
  const session = sessionOf(route);
  const key = session ? JSON.stringify(session) : "";
  const store = useLoad(() => source.store(session), key, useTick(source.isLive));
  useKeys({
    "/": () => {
      const field = document.querySelector<HTMLInputElement>("input[type=search], textarea");
      if (field) field.focus();
      else go(address(["search"]));
    },
  });
  const trouble = store.error?.message || store.value?.trouble;
  return (
    <StoreContext.Provider value={store.value && { ...store.value, version: store.isStale ? "" : store.value.version }}>
      <Bar chosen={session ? "sessions" : route.path[0]} />
      {trouble && (
        <p class="banner bad" role="alert">
          {trouble}
        </p>
      )}
      {source.cut.length > 0 && <p class="banner warn">{source.cut.join(" ")}</p>}
      {/* The key keeps anything of one view or session from showing in another. */}
      <Chosen key={key || route.path.join("/")} route={route} session={session} />
    </StoreContext.Provider>
  );
}

function Chosen({ route, session }: { route: Route; session?: Name }): JSX.Element {
  const [thrown] = useErrorBoundary();
  const View = VIEWS.find((view) => view.path === route.path.join("/"))?.View;
  const seq = route.path[0] === "event" ? seqOf(route.path[1]) : undefined;
  if (session && !thrown) return <SessionView name={session} parameters={route.parameters} />;
  let content = (
    <Message title="There is no such page">
      <p>
        Check the address, or start from <a href="#/">the overview</a>.
      </p>
    </Message>
  );
  if (thrown) content = <Message title="This view could not be drawn, which is a bug in ansdb">{String(thrown)}</Message>;
  else if (View) content = <View parameters={route.parameters} />;
  else if (seq) content = <EventView seq={seq} parameters={route.parameters} />;
  return (
    <Scroller>
      <div class="page">
        {content}
        <Footer />
      </div>
    </Scroller>
  );
}

function Bar({ chosen }: { chosen?: string }): JSX.Element {
  const source = useSource();
  const store = useStore();
  return (
    <header class="bar">
      <a class="logo" href="#/">
        ansdb
      </a>
      <nav aria-label="Views">
        {VIEWS.filter((view) => source.isLive || !view.needsServer).map((view) => (
          <a key={view.path} href={`#/${view.path}`} aria-current={view.path === chosen ? "page" : undefined}>
            {view.label}
          </a>
        ))}
      </nav>
      {store && store.unread > 0 && <span class="quiet progress">reading {count(store.unread, "more session")}…</span>}
      <button type="button" id="theme" class="icon" aria-label="Switch between light and dark" onClick={switchTheme}>
        ◐
      </button>
    </header>
  );
}

function Footer(): JSX.Element | null {
  const store = useStore();
  if (!store || store.head.seq === 0) return null;
  return (
    <footer>
      Read at seq {store.head.seq}, recorded {minute(store.recorded)}, with the hash <code>{store.head.hash}</code>. Times are in{" "}
      {store.zone}. This page proves nothing by itself: <code>ansdb verify</code> checks the chain.
    </footer>
  );
}
