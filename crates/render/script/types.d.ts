// The data in a page. chart.rs, spots.rs, ledger.rs and details.rs in src/html write it.

type Range2 = [number, number];
type Unit = "run" | "elapsed" | "duration" | "bytes" | "rate" | "cores" | "share" | "nines" | "count" | "lane";
type Mark = "line" | "trace" | "dashes" | "curve" | "dots" | "stems" | "bars" | "steps" | "spans" | "flags" | "band";
/** A unit, whether the values are differences, and the values, perhaps packed. */
type Column = [number, boolean, number[] | string];
interface Columns<Name extends string> {
  count: number;
  columns: Record<Name, Column>;
}
type Table<Name extends string> = Record<Name, Float64Array>;

interface ScaleData {
  unit: Unit;
  label: string;
  log: boolean;
  range: Range2 | null;
}

/** `text`, `source` and `spot` count from 1, with 0 for none. */
interface PlotOf<Values> {
  name: string;
  mark: Mark;
  colour: number;
  count: number;
  x: Values;
  y: Values;
  low: Values;
  link: string | null;
  text: Values;
  texts: string[];
  source: Values;
  place: Values;
  spot: Values;
}

interface Plot extends PlotOf<Float64Array> {
  width: Float64Array;
  widest: number;
  /** Where each point is in the ledger, if they are pauses. */
  row: Float64Array | null;
}

interface ChartData {
  x: ScaleData;
  y: ScaleData;
  plots: (PlotOf<Column> & { width: Column | null })[];
  rules: [number, string][];
  posts: [number, string][];
  lanes: string[];
  has_pauses: boolean;
}

interface Source {
  name: string;
  binary: boolean;
  lines: Record<number, string>;
  problem: string | null;
}

interface Spot {
  title: string;
  range: Range2 | null;
  /** A source, counted from 1, and a line or byte in it. */
  position: [number, number] | null;
  facts: [string, string][];
}

interface RunData {
  axis: "uptime" | "elapsed" | "pauses" | "collections";
  range: Range2;
  context: number;
  sources: Source[];
  spots: Spot[];
}

/** What some pauses have in common. */
interface Sort {
  kind: string;
  colour: number;
  label: string;
  cause: string | null;
}

interface Field {
  subject: "id" | "cpu" | "activity" | "phase" | "heap" | "space" | "count" | "bytes" | "ns" | "text";
  name: string;
  depth: number;
  columns: Column[];
}

interface Calendar<Anchors = Table<"at" | "unix" | "offset">> {
  day: number;
  has_zone: boolean;
  anchors: Anchors;
}

interface LedgerData {
  cut: [boolean, boolean];
  has_pauses: boolean;
  only: string | null;
  windows: number[] | null;
  pauses: {
    sorts: Sort[];
    each: Columns<"at" | "duration" | "sort" | "source" | "place">;
    merged: Columns<"at" | "width" | "low" | "high" | "sort" | "count" | "total">;
  };
  stalls: Columns<"at" | "duration" | "summed"> | null;
  memory: {
    flows: Columns<"at" | "width" | "unmeasured" | "bytes">;
    has_each_flow: boolean;
    peaks: Columns<"at" | "bytes"> | null;
  };
  details: { shape: Column; shapes: { count: number; fields: Field[] }[] };
  gaps: Columns<"start" | "end">;
  has_all_gaps: boolean;
  calendar: Calendar<Columns<"at" | "unix" | "offset">>;
}

// What the script makes of it.

/** At most one of: a pause counted from 1, a spot, or a point as `chart.series.index`. */
interface Selected {
  pause?: string;
  spot?: string;
  point?: string;
}

interface Address extends Selected {
  /** Of a view, or of something in one. */
  id?: string;
  from?: string;
  to?: string;
  zone?: string;
}

interface Scale {
  range: Range2;
  pixel(value: number): number;
  value(pixel: number): number;
  ticks: [number, string][];
  title: string;
}

/** A point as it was drawn. */
interface Hit {
  plot: Plot;
  index: number;
  left: number;
  right: number;
  top: number;
  /** The same as `top`, but for a band. */
  bottom: number;
}

interface Frame {
  left: number;
  right: number;
  top: number;
  bottom: number;
  x: Scale;
  y: Scale;
}
