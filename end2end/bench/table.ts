// The headline medians of all products, side by side, as Markdown. In every row, less is better.
import { TURNS } from './options.ts';
import type { Report } from './report.ts';

const SUBJECT = 'switchback';
const turns = Math.max(...TURNS);

const ROWS: [label: string, name: string, metric: string][] = [
  ['Start to first 200 (ms)', 'start', 'firstHttp200Ms'],
  ['Idle server memory (MB)', 'start', 'idleRssMB'],
  ['Cold page on the wire (KB)', 'page weight', 'wireKB'],
  ['Cold load to composer (ms)', 'cold load', 'composerMs'],
  ['The same on a throttled phone (ms)', 'cold load, throttled', 'composerMs'],
  ['Enter to request at the model (ms)', 'latency', 'enterToRequestMs'],
  [`The same at ${turns} turns (ms)`, `latency at ${turns} turns`, 'enterToRequestMs'],
  ['First delta to paint (ms)', 'latency', 'firstDeltaToPaintMs'],
  ['100 KB reply over 25 s: main thread busy (s)', '100 KB paced', 'mainThreadBusyS'],
  ['The same: server CPU (s)', '100 KB paced', 'serverCpuS'],
  ['The same: page memory, WebAssembly included (MB)', '100 KB paced', 'pageMB'],
  ['100 KB reply at once: last delta to paint (ms)', '100 KB at once', 'lagAfterLastDeltaMs'],
  [`Open a ${turns}-turn session (ms)`, `open ${turns} turns`, 'openMs'],
  ['Fork it (ms)', `branch ${turns} turns`, 'branchMs'],
  ['First request to the model (KB)', 'first turn', 'requestKB'],
];

export function formatComparison(reports: Report[]): string {
  const subject = reports.find((report) => report.product === SUBJECT);
  const peers = reports.filter((report) => report !== subject);
  const hasRatioColumn = subject !== undefined && peers.length > 0;
  const head = ['Measure', ...reports.map((report) => report.product), ...(hasRatioColumn ? [`best peer / ${SUBJECT}`] : [])];

  const rows = ROWS.flatMap(([label, name, metric]) => {
    const values = reports.map((report) => report.getMedian(name, metric));
    if (values.every((value) => value === undefined)) return [];
    const best = Math.min(...peers.map((peer) => peer.getMedian(name, metric) ?? Infinity));
    const ratio = best / (subject?.getMedian(name, metric) ?? Number.NaN);
    const ratioText = Number.isFinite(ratio) ? `${ratio.toFixed(1)}×` : '-';
    return [[label, ...values.map((value) => `${value ?? '-'}`), ...(hasRatioColumn ? [ratioText] : [])]];
  });
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
