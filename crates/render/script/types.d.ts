// The data in a page. src/html/chart.rs and src/html/spots.rs write it.

type Range2 = [number, number];
type Unit = "run" | "elapsed" | "duration" | "bytes" | "rate" | "share" | "nines" | "count" | "lane";
type Mark = "line" | "trace" | "dashes" | "curve" | "dots" | "stems" | "bars" | "steps" | "spans" | "flags";
/** A unit, and differences in that unit. Zeros at the end are left out. */
type Column = [number, number[]];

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
  text: Values;
  texts: string[];
  source: Values;
  place: Values;
  spot: Values;
}

interface Plot extends PlotOf<Float64Array> {
  width: Float64Array;
  widest: number;
}

interface ChartData {
  x: ScaleData;
  y: ScaleData;
  plots: (PlotOf<Column> & { width: Column | null })[];
  rules: [number, string][];
  posts: [number, string][];
  lanes: string[];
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
  anchors: [number, number][];
  gaps: Range2[];
  sources: Source[];
  spots: Spot[];
}

// What the script makes of it.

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
}

interface Frame {
  left: number;
  right: number;
  top: number;
  bottom: number;
  x: Scale;
  y: Scale;
}
