// What the page is told. These types mirror those of the Go packages page, ui and report.

/** A time as RFC 3339, in the zone that ansdb was given. */
export type Stamp = string;

export interface Name {
  agent: string;
  session: string;
}

export interface Ledger {
  head: { seq: number; hash: string };
  recorded: Stamp;
  zone: string;
}

export interface StoreState extends Ledger {
  /** Changes whenever the list of sessions does. */
  edition: number;
  unread: number;
  trouble: string;
  /** Changes whenever the session that was asked about does. */
  version: string;
}

export interface Summary extends Name {
  id: string;
  parent: string;
  title: string;
  project: string;
  folder: string;
  branch: string;
  model: string;
  started: Stamp;
  ended: Stamp;
  prompts: number;
  calls: number;
  failures: number;
  subagents: number;
  problems: { name: string; seq: number; text: string }[];
}

export interface Day {
  date: string;
  prompts: number;
  calls: number;
  cost: number;
}

export interface Card extends Summary {
  pain: string;
  lesion: Line | null;
  active: boolean;
  cost: number | null;
  days: Day[];
}

export interface Secret {
  rule: string;
  masked: string;
  seqs: number[];
}

export interface Catalog {
  cards: Card[];
  /** It is null until they have been looked for. */
  secrets: Secret[] | null;
  unread: number;
}

export interface Claim {
  seq: number;
  time: Stamp;
  text: string;
  verdict: string;
  reason: string;
  place: string;
  command: string;
  summary: string;
  evidence: number[];
  caveats: { name: string; detail: string; evidence: number[] }[];
}

export interface ListedClaim extends Claim, Name {
  sorts: string[];
  title: string;
}

export interface ClaimList {
  claims: ListedClaim[];
  counts: Record<string, number>;
}

export interface Edit {
  path: string;
  action: string;
  new_path?: string;
  diff: string;
  added: number;
  removed: number;
  overwrites?: boolean;
}

export interface Call {
  tool: string;
  shell?: boolean;
  input?: string;
  outcome: string;
  result_seq?: number;
  result_erased?: boolean;
  exit_code?: number;
  output?: string;
  checks?: { runner: string; outcome: string; summary: string }[];
  reads?: { path: string; first_line?: number; last_line?: number; whole: boolean }[];
  edits?: Edit[];
}

export type Kind =
  | "prompt"
  | "brief"
  | "wake"
  | "reply"
  | "thinking"
  | "system"
  | "summary"
  | "call"
  | "result"
  | "compaction"
  | "rewind"
  | "fork"
  | "subagent"
  | "note";

export interface Item {
  seq: number;
  time: Stamp;
  kind: Kind;
  text: string;
  /** One of its texts has lost its middle. */
  folded?: boolean;
  inherited?: boolean;
  erased?: boolean;
  call?: Call;
  claims?: Claim[];
  subagent?: Summary;
}

/** So many items before an event's own, and so many from that on. */
export interface Span {
  at: number | "start" | "end";
  before: number;
  from: number;
  whole?: boolean;
}

export interface Stretch {
  items: Item[];
  earlier: boolean;
  later: boolean;
}

export interface Plot {
  seqs: number[];
  times: number[];
  marks: string;
  pain: string;
  mode: string;
  fatigue: number[];
  offsets: { from: number; seconds: number }[];
}

export interface Line {
  text: string;
  tone?: string;
  seq?: number;
  time?: number;
  path?: string;
}

export interface Knew {
  at: Stamp;
  arguments: string;
  parts: { label: string; lines: Line[] }[];
}

export interface FileRow {
  text?: string;
  unseen?: boolean;
  gap?: number;
}

export interface FileState {
  path: string;
  seq: number;
  deleted: boolean;
  doubt: { seq: number; reason: string } | null;
  rows: FileRow[];
}

export interface Hit extends Name {
  seq: number;
  time: Stamp;
  kind: string;
  /** Every second one is a match. */
  pieces: string[];
}

export interface Event extends Name {
  seq: number;
  kind: string;
  subject?: string;
  time: Stamp;
  recorded?: Stamp;
  erased?: boolean;
  body?: unknown;
}

export interface Edge {
  source: string;
  target: string;
  turns: number;
  weight: number;
}

export interface Grade {
  skill: string;
  path: string;
  grade: string;
  standing: string;
  uses: number;
  findings: { rule: string; detail: string; evidence?: number[] | null }[] | null;
}

export interface Skills {
  agent: string;
  grades: Grade[];
  edges: Edge[];
  omitted: number;
}

export interface Table {
  columns: string[];
  rows: { type: "null" | "number" | "json" | "text"; text: string }[][];
  text: string;
  notes: string[];
}

/** A request that got no answer. */
export class Failure extends Error {
  constructor(
    message: string,
    /** The part of a statement that comes before its mistake. */
    readonly before: string | null = null,
  ) {
    super(message);
  }
}

/** Where the page's data comes from: a server, or the file that holds the page. */
export interface Source {
  isLive: boolean;
  /** The session that a report opens on. */
  opening?: Name;
  /** What didn't fit in a report. */
  cut: string[];
  store(watched?: Name): Promise<StoreState>;
  catalog(): Promise<Catalog>;
  claims(sort: string, limit: number): Promise<ClaimList>;
  skills(): Promise<Skills[]>;
  search(words: string, limit: number, within?: Name): Promise<Hit[]>;
  event(seq: number): Promise<Event>;
  query(sql: string, asCSV?: boolean): Promise<Table>;
  card(name: Name): Promise<Card>;
  items(name: Name, span: Span): Promise<Stretch>;
  /** A plot that may lack its pain, mode and fatigue, which take seconds for a very long session. */
  marks(name: Name): Promise<Plot>;
  plot(name: Name): Promise<Plot>;
  /** Without a seq, these two are for the session's end. */
  knew(name: Name, seq?: number): Promise<Knew>;
  file(name: Name, path: string, seq?: number): Promise<FileState>;
}

/** A call's moment is its result. */
export const momentOf = (item: Item): number => item.call?.result_seq ?? item.seq;

export const hasSeq = (item: Item, seq: number): boolean => item.seq === seq || item.call?.result_seq === seq;

export const nameOf = ({ agent, session }: Name): Name => ({ agent, session });

export const isSameName = (a: Name, b: Name): boolean => a.agent === b.agent && a.session === b.session;

export const titleOf = (s: Summary): string => s.title || s.session || s.agent;
