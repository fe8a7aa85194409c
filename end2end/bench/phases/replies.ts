// Sending a prompt through the page, and rendering short and long replies.
import { setTimeout as sleep } from 'node:timers/promises';
import { getMessageText } from '../../model/chat.ts';
import { RUNS, STREAM_RUNS } from '../options.ts';
import type { Product } from '../product.ts';
import type { Report } from '../report.ts';
import type { Tab } from '../tab.ts';

let turnsSent = 0;

export function measureLatency(product: Product, report: Report): Promise<void> {
  return product.withNewSession(async (tab) => {
    await report.measure('first turn', 1, async () => {
      product.model.recording = true;
      const metrics = await measureShortReply(product, tab);
      product.model.recording = false;
      const { messages = [], tools = [] } = product.model.requests.at(-1)?.body ?? {};
      const system = messages.find((message) => message.role === 'system');
      const systemBytes = Buffer.byteLength(system ? getMessageText(system) : '');
      return { ...metrics, systemBytes, tools: tools.length, toolBytes: Buffer.byteLength(JSON.stringify(tools)) };
    });
    await report.measure('latency', RUNS * 2, () => measureShortReply(product, tab));
  });
}

export async function measureStreaming(product: Product, report: Report): Promise<void> {
  await report.measure('100 KB paced', STREAM_RUNS, () => measureLongReply(product, 1000));
  await report.measure('100 KB at once', STREAM_RUNS, () => measureLongReply(product, 0));
  await report.measure('after streaming', 1, () => ({ serverRssMB: product.getServerUsage().rssMB }));
}

export async function measureShortReply(product: Product, tab: Tab) {
  await sleep(500);
  const times = await runTurn(product, tab, 'short chunk=12 rate=5 wait=300');
  return {
    enterToRequestMs: times.arrived - times.enter,
    firstDeltaToPaintMs: times.firstPaint - times.firstDelta,
    requestKB: times.bytes / 1e3,
  };
}

function measureLongReply(product: Product, deltasPerSecond: number) {
  return product.withNewSession(async (tab) => {
    await tab.takeLongestTaskMs();
    const before = { busyS: await tab.getMetric('TaskDuration'), ...product.getServerUsage(), stored: product.getStoredBytes() };
    const times = await runTurn(product, tab, `long kb=100 rate=${deltasPerSecond}`);
    // Deferred work, such as highlighting, counts too.
    await sleep(2000);
    return {
      wallMs: times.lastPaint - times.firstDelta,
      lagAfterLastDeltaMs: times.lastPaint - times.lastDelta,
      mainThreadBusyS: (await tab.getMetric('TaskDuration')) - before.busyS,
      longestTaskMs: await tab.takeLongestTaskMs(),
      serverCpuS: product.getServerUsage().cpuS - before.cpuS,
      diskGrowthBytes: product.getStoredBytes() - before.stored,
      ...(await tab.measureMemory()),
    };
  });
}

/** Sends one prompt with the Enter key, and waits until its turn has ended on screen. */
async function runTurn(product: Product, tab: Tab, directive: string) {
  const { composer, busy } = product.adapter.selectors;
  const tag = `t${turnsSent++}x`;
  for (const mark of ['BEGIN', 'END']) await tab.watchText(`${mark}-${tag}`);
  await tab.page.fill(composer, `mock:${directive} tag=${tag}`);
  await sleep(200);
  await tab.page.keyboard.press('Enter');

  const firstPaint = await tab.waitForPaint(`BEGIN-${tag}`);
  const lastPaint = await tab.waitForPaint(`END-${tag}`);
  await tab.page.locator(busy).first().waitFor({ state: 'detached' });
  const { arrived, bytes, firstDelta, lastDelta } = product.getTiming(tag) ?? {};
  if (!arrived || !bytes || !firstDelta || !lastDelta) throw new Error(`the model did not finish its reply to ${tag}`);
  return { enter: await tab.getLastInputTime(), arrived, bytes, firstDelta, lastDelta, firstPaint, lastPaint };
}
