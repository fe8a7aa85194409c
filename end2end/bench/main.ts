// Measures the products named in the arguments, one after another, and prints the comparison.
import { type AdapterOptions, getRequiredEnv } from './adapter.ts';
import { createDshAdapter } from './adapters/dsh.ts';
import { createOpencodeAdapter } from './adapters/opencode.ts';
import { createSwitchbackAdapter } from './adapters/switchback.ts';
import { PHASES } from './options.ts';
import { measureLatency, measureStreaming } from './phases/replies.ts';
import { measureSessions } from './phases/sessions.ts';
import { measurePageLoad, measureStartup } from './phases/startup.ts';
import { measureLargeInputs } from './phases/wide.ts';
import { Product } from './product.ts';
import { Report } from './report.ts';
import { formatComparison } from './table.ts';

const ADAPTERS = {
  switchback: (options: AdapterOptions) => createSwitchbackAdapter(getRequiredEnv('SWITCHBACK_BIN'), process.env.DATABASE_URL, options),
  baseline: (options: AdapterOptions) => createSwitchbackAdapter(getRequiredEnv('BASELINE_BIN'), process.env.BASELINE_DATABASE_URL, options),
  dsh: createDshAdapter,
  opencode: createOpencodeAdapter,
};
const DEFAULT_PHASES = {
  start: measureStartup,
  load: measurePageLoad,
  latency: measureLatency,
  stream: measureStreaming,
  sessions: measureSessions,
};

function selectByName<T>(choices: Record<string, T>, names: string[]): [string, T][] {
  return names.map((name) => {
    const choice = choices[name];
    if (!choice) throw new Error(`'${name}' is not one of ${Object.keys(choices).join(', ')}`);
    return [name, choice];
  });
}

const phases = selectByName({ ...DEFAULT_PHASES, wide: measureLargeInputs }, PHASES ?? Object.keys(DEFAULT_PHASES));
const reports: Report[] = [];
for (const [name, createAdapter] of selectByName(ADAPTERS, process.argv.slice(2))) {
  const report = new Report(name);
  reports.push(report);
  try {
    await Product.with(createAdapter, async (product) => {
      for (const [, phase] of phases) await phase(product, report);
    });
  } catch (error) {
    report.recordFailure(error);
  }
}
console.log(`\n${formatComparison(reports)}`);
