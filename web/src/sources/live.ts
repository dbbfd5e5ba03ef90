// The data of "ansdb ui", which comes from its server.

import { Failure, nameOf, type Source } from "../data";

const GONE = "The server is not answering. Start it again with ansdb ui, and open the address that it prints.";

type Parameters = Record<string, string | number | boolean | undefined>;

async function get<T>(path: string, parameters: Parameters = {}): Promise<T> {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    if (value !== undefined && value !== false) query.set(name, String(value));
  }
  const response = await fetch(`/api/${path}?${query}`).catch(() => {
    throw new Failure(GONE);
  });
  if (response.ok) return response.json();
  if (response.headers.get("Content-Type") !== "application/json") throw new Failure(await response.text());
  const { error, before }: { error: string; before: string | null } = await response.json();
  throw new Failure(error, before);
}

export const live: Source = {
  isLive: true,
  cut: [],
  store: (watched) => get("store", { ...watched }),
  catalog: () => get("sessions"),
  claims: (sort, limit) => get("claims", { show: sort, limit }),
  skills: () => get("skills"),
  search: (q, limit, within) => get("search", { q, limit, ...within }),
  event: (seq) => get("event", { seq }),
  query: (sql, csv) => get("query", { sql, csv }),
  card: (name) => get("card", { ...nameOf(name) }),
  items: (name, { at, before, from, whole }) =>
    get("items", { ...nameOf(name), seq: typeof at === "number" && at, end: at === "end", before, from, whole }),
  marks: (name) => get("marks", { ...nameOf(name) }),
  plot: (name) => get("plot", { ...nameOf(name) }),
  knew: (name, seq) => get("knew", { ...nameOf(name), seq }),
  file: (name, path, seq) => get("file", { ...nameOf(name), path, seq }),
};
