// Opening, forking and continuing a long session.
import { setTimeout as sleep } from 'node:timers/promises';
import { RUNS, TURNS } from '../options.ts';
import { type Product, waitUntil } from '../product.ts';
import type { Report } from '../report.ts';
import type { Tab } from '../tab.ts';
import { measureShortReply } from './replies.ts';

const MAX_RESTARTS = 3;

export async function measureSessions(product: Product, report: Report): Promise<void> {
  for (const turns of TURNS) {
    const session = new LongSession(product, turns);
    await report.measure(`seed ${turns} turns`, 1, () => session.seed());
    await report.measure(`open ${turns} turns, server just restarted`, Math.min(RUNS, MAX_RESTARTS), async () => {
      await product.restart();
      return session.open();
    });
    await report.measure(`open ${turns} turns`, RUNS, () => session.open());
    await report.measure(`branch ${turns} turns`, RUNS, () => session.branch()).catch((error) => report.recordFailure(error));
    await session.withOpenTab((tab) => report.measure(`latency at ${turns} turns`, RUNS, () => measureShortReply(product, tab)));
  }
}

class LongSession {
  readonly #title: string;
  readonly product: Product;
  readonly turns: number;

  constructor(product: Product, turns: number) {
    this.product = product;
    this.turns = turns;
    this.#title = `Seeded ${turns} turns`;
  }

  async seed() {
    const { product, turns } = this;
    const [startedAt, before] = [Date.now(), product.getStoredBytes()];
    const prompt = await product.adapter.seedSession(this.#title);
    for (let turn = 1; turn <= turns; turn++) {
      await prompt(`Please do step ${turn}. mock:long kb=0.5 tag=${this.#getTag(turn)}`);
      await waitUntil(`turn ${turn}`, () => product.getTiming(this.#getTag(turn))?.lastDelta);
    }
    const seconds = (Date.now() - startedAt) / 1000;
    await sleep(3000);
    return { seconds, diskBytesPerTurn: (product.getStoredBytes() - before) / turns, serverRssMB: product.getServerUsage().rssMB };
  }

  open() {
    return this.withOpenTab(async (tab, openMs) => {
      const turnsInDom = await tab.page.evaluate(() => document.body.textContent?.match(/END-s\d+n/g)?.length ?? 0);
      return { openMs, turnsInDom, ...(await tab.measureMemory()), serverRssMB: this.product.getServerUsage().rssMB };
    });
  }

  branch() {
    const { product, turns } = this;
    return this.withOpenTab(async (tab) => {
      const before = product.getStoredBytes();
      const lastKept = product.adapter.branchDropsLastTurn ? turns - 1 : turns;
      const branchMs = await this.#measureTimeToPaint(tab, lastKept, () => product.adapter.branch(tab.page));
      await sleep(2000);
      return { branchMs, diskGrowthBytes: product.getStoredBytes() - before, serverRssMB: product.getServerUsage().rssMB };
    });
  }

  withOpenTab<T>(use: (tab: Tab, openMs: number) => Promise<T>): Promise<T> {
    const { product, turns } = this;
    return product.withNewSession(async (tab) => {
      const openMs = await this.#measureTimeToPaint(tab, turns, () => product.adapter.openSession(tab.page, this.#title));
      await sleep(1000);
      return use(tab, openMs);
    });
  }

  async #measureTimeToPaint(tab: Tab, turn: number, click: () => Promise<void>): Promise<number> {
    const end = `END-${this.#getTag(turn)}`;
    await tab.watchText(end);
    await click();
    return (await tab.waitForPaint(end)) - (await tab.getLastInputTime());
  }

  #getTag(turn: number): string {
    return `s${this.turns}n${turn}x`;
  }
}
