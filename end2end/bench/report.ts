// Repeats a measurement, prints it as a line of JSON, and keeps its medians.
import { loadavg } from 'node:os';
import { getOtherCpuSeconds } from './machine.ts';

type Metrics = Record<string, number>;

/** Over a shorter time, the use of other cores is mostly rounding. */
const MIN_LOAD_SAMPLE_MS = 2000;

const round = (value: number) => Math.round(value * 100) / 100;

function summarise(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  const getValue = (index: number) => sorted.at(index) ?? Number.NaN;
  const middle = (sorted.length - 1) / 2;
  return { median: round((getValue(Math.floor(middle)) + getValue(Math.ceil(middle))) / 2), range: [round(getValue(0)), round(getValue(-1))] };
}

export class Report {
  readonly product: string;
  readonly #medians = new Map<string, number>();

  constructor(product: string) {
    this.product = product;
  }

  getMedian(name: string, metric: string): number | undefined {
    return this.#medians.get(`${name}/${metric}`);
  }

  /** Sets the exit code without aborting the remaining measurements. */
  recordFailure(error: unknown): void {
    console.error(`${this.product} failed:`, error);
    process.exitCode = 1;
  }

  async measure(name: string, runs: number, sample: () => Metrics | Promise<Metrics>): Promise<void> {
    const [startedAt, otherBefore] = [Date.now(), getOtherCpuSeconds()];
    const rows: Metrics[] = [];
    while (rows.length < runs) rows.push(await sample());

    const line: Record<string, unknown> = { product: this.product, name, runs };
    for (const metric of Object.keys(rows[0] ?? {})) {
      const summary = summarise(rows.flatMap((row) => row[metric] ?? []));
      this.#medians.set(`${name}/${metric}`, summary.median);
      line[metric] = runs === 1 ? summary.median : summary;
    }
    line.load = round(loadavg()[0] ?? 0);
    const elapsed = Date.now() - startedAt;
    if (elapsed > MIN_LOAD_SAMPLE_MS) line.otherCores = round(((getOtherCpuSeconds() - otherBefore) * 1000) / elapsed);
    console.log(JSON.stringify(line));
  }
}
