// Starting the server, and loading the page with an empty cache.
import { setTimeout as sleep } from 'node:timers/promises';
import { brotliCompressSync } from 'node:zlib';
import type { Request } from '@playwright/test';
import { getDiskBytes } from '../machine.ts';
import { RUNS } from '../options.ts';
import type { Product } from '../product.ts';
import type { Report } from '../report.ts';

const PHONE_CPU_SLOWDOWN = 4;
const PHONE_NETWORK = { offline: false, latency: 60, downloadThroughput: 9e6 / 8, uploadThroughput: 9e6 / 8 };

export async function measureStartup(product: Product, report: Report): Promise<void> {
  await report.measure('install', 1, () => ({ MB: getDiskBytes([product.adapter.install]) / 1e6 }));
  await report.measure('start', RUNS, async () => {
    const firstHttp200Ms = await product.restart();
    await sleep(3000);
    return { firstHttp200Ms, idleRssMB: product.getServerUsage().rssMB };
  });
}

export async function measurePageLoad(product: Product, report: Report): Promise<void> {
  await report.measure('page weight', 1, () => measurePageWeight(product));
  await report.measure('cold load', RUNS, () => measureColdLoad(product, { throttled: false }));
  await report.measure('cold load, throttled', RUNS, () => measureColdLoad(product, { throttled: true }));
}

function measurePageWeight(product: Product) {
  return product.withBlankTab(async (tab) => {
    const finished: Request[] = [];
    tab.page.on('requestfinished', (request) => finished.push(request));
    await tab.page.goto(product.composerUrl);
    await tab.waitForPaint('composer');
    await sleep(1500);

    const requests = finished.splice(0);
    const total = { requests: requests.length, wireKB: 0, brotliBodyKB: 0 };
    for (const request of requests) {
      const { responseBodySize, responseHeadersSize } = await request.sizes();
      total.wireKB += (responseBodySize + responseHeadersSize) / 1e3;
      total.brotliBodyKB += brotliCompressSync((await (await request.response())?.body()) ?? '').length / 1e3;
    }
    return total;
  });
}

function measureColdLoad(product: Product, { throttled }: { throttled: boolean }) {
  return product.withBlankTab(async (tab) => {
    await tab.cdp.send('Network.enable');
    if (throttled) {
      await tab.cdp.send('Emulation.setCPUThrottlingRate', { rate: PHONE_CPU_SLOWDOWN });
      await tab.cdp.send('Network.emulateNetworkConditions', PHONE_NETWORK);
    }
    await tab.page.goto(product.composerUrl, { waitUntil: 'commit' });
    return { composerMs: (await tab.waitForPaint('composer')) - (await tab.page.evaluate(() => performance.timeOrigin)) };
  });
}
