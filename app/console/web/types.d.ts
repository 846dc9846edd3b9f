// What the API gives. docs/console.md and docs/commands.md describe the fields.

interface Problem {
  severity: "error" | "warning";
  what: string;
  effect: string;
  fix: string;
  part?: string;
}
interface Result {
  problems: Problem[];
  exit_status: number;
}

/** Bytes that are no text come as an object. */
type Cell = string | null | Record<string, string>;
type Values = Record<string, Cell>;

interface Status {
  job: string;
  state: string;
  cause: string | null;
  lag: number | null;
  lag_seconds: number;
  rows_held: number;
  differences: number;
  syncs: boolean;
  has_sources: boolean;
  partition_count: number;
  partitions: {
    topic: string;
    partition: number | null;
    offset: number | null;
    lag: number | null;
    stopped: string | null;
  }[];
  nodes: {
    host: string;
    process: number;
    state: string;
    cause: string | null;
    partitions: string[];
  }[];
  targets: { name: string; lag: number | null; rows_held: number | null }[];
}
interface NodeState {
  read: number;
  written: number;
  merged: number;
  filtered: number;
  in_flight_bytes: number;
  budget_bytes: number;
  paused: boolean;
  messages_per_second: number | null;
  targets: { name: string; lanes: number; busy: number }[];
}
interface Sample {
  at: number;
  events_per_second: number | null;
  lag: number | null;
}
interface Live {
  status: Status | null;
  node: NodeState | null;
  bottleneck: { stage: string; why: string; stuck: boolean } | null;
  history: Sample[];
  problems: Problem[];
}

interface HeldRow {
  id: string;
  target: string;
  table: string;
  key: Values;
  action: string;
  row: Values;
  reason: string;
  detail: string;
  origin: string;
  blocker: Values | null;
}
interface Cutover extends Result {
  new_side?: string[];
  steps?: { at: string; step: string; to: string; buckets: string[]; note: string }[];
}
interface Comparison extends Result {
  verdict?: string;
  scope?: string;
  finished_at?: string;
  tables?: {
    table: string;
    source_rows: number | null;
    target_rows: number | null;
    not_compared: string[];
  }[];
  differences?: { table: string; key: Values; kind: string; columns: string[] }[];
}
interface Verification {
  running: boolean;
  progress: { rows: number; expected: number; mismatches: number } | null;
  result: Comparison | null;
}

/** Its one key is its kind. */
type Filter = Record<string, string | number | string[] | Record<string, string>>;
interface Rule {
  place?: number;
  from: string | null;
  to?: string | null;
  exclude?: boolean | null;
  targets?: string[] | null;
  key?: string[] | null;
  drop?: string[] | null;
  where?: string | null;
  filters: Filter[];
}
interface Server {
  name: string;
  address?: string;
  url?: string;
}
interface Stream {
  brokers: string | null;
  topics: string[] | null;
  format: string | null;
  time_zone?: string | null;
}
interface Form {
  name: string | null;
  stream: Stream | null;
  has_other_input: boolean;
  sources: Server[];
  targets: Server[];
  rules: Rule[];
}
interface JobFile {
  file: string;
  running: boolean;
  revision: string;
  form: Form;
}

interface FoundTable {
  name: string;
  columns: string[];
}
interface Discovery extends Result {
  topics?: { name: string; messages: number; format: string | null; tables: string[] }[];
  sources?: Record<string, FoundTable[]>;
  targets?: Record<string, FoundTable[]>;
}
interface Message {
  address: string;
  problem: { what: string; fix: string } | null;
  events: { action: string; table: string | null; before: Values | null; after: Values | null }[];
  stages: { filter: string; row: Values | null }[];
  changes: {
    action: string;
    target: string;
    table: string;
    row: Values;
    misfit: string | null;
    fault: string | null;
  }[];
}

/** A page. It is told of each look at the job. */
interface Page {
  nodes: Node[];
  update?: (live: Live) => void;
}

/** What the parts of the editor share. */
interface Draft {
  form: Form;
  found: Discovery | null;
  /** What the last check said of a part of the form. */
  findings: (part: string) => Node[];
  /** After a change to what the form consists of. */
  redraw: () => void;
}

interface RoundSide {
  servers: {
    name: string;
    version: string;
    took_writes: boolean;
    settings: Record<string, string>;
  }[];
  pacing: { sent: number; late: number };
}

interface RoundHeading {
  label: string;
  started_at: string;
  is_complete: boolean;
  capture: string;
  capture_statements: number;
  speed: number;
  hashed: boolean;
  old_side: RoundSide;
  new_side: RoundSide;
}

/** What `replay report` and `replay compare` both print. */
interface Review {
  job: string;
  sql_ids: number;
  threshold_percent: number;
  floor_ms: number;
}

interface Listed {
  sql_id: string;
  text: string;
  group: string;
  owner: string;
}

interface SqlSample {
  number: number;
  sql: string;
  detail: string;
}

type SideFigures = Record<"slowest" | "failed", SqlSample> &
  Record<"runs" | "errors" | "timeouts" | "aborted" | "skipped", number> &
  Record<"min_us" | "mean_us" | "p95_us" | "p99_us" | "max_us", number>;

type Judged = Listed &
  Record<"old_side" | "new_side", SideFigures> &
  Record<"added_us" | "compared" | "different" | "reordered" | "not_comparable", number> & {
    verdict: string;
    unpruned: string[];
    differing: SqlSample;
  };

interface RoundReport extends Review {
  round: RoundHeading;
  verdicts: Record<string, number>;
  lists: Record<string, string[]>;
  groups: {
    group: string;
    owner: string;
    sql_ids: number;
    regressions: number;
    added_us: number;
  }[];
  statements: Judged[];
}

interface Trend extends Listed {
  standing: string;
  unsettled: string[];
  points: ({
    verdict: string;
    runs: number;
    old_mean_us: number | null;
    new_mean_us: number | null;
  } | null)[];
}

interface Trends extends Review {
  rounds: RoundHeading[];
  standings: Record<string, number>;
  owners: { owner: string; unsettled: number; standings: Record<string, number> }[];
  statements: Trend[];
}
