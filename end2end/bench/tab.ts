// A browser tab with a probe inside. "Painted" is the first task after the frame that follows a change of the DOM.
import type { BrowserContext, CDPSession, Page } from '@playwright/test';

interface Probe {
  /** When each watched thing was painted. */
  painted: Record<string, number>;
  /** When the last Enter or click went down. */
  lastInputAt: number;
  /** Durations. Browsers report no task under 50 ms. */
  longTasks: number[];
  watchText(text: string): void;
}

declare const benchProbe: Probe;

/** Runs in the page, before any of its own scripts. */
function installProbe(composer: string): void {
  const watch = (key: string, test: (records: MutationRecord[]) => boolean) => {
    const observer = new MutationObserver((records) => {
      if (!test(records)) return;
      observer.disconnect();
      requestAnimationFrame(() => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => (probe.painted[key] = Date.now());
        port2.postMessage(0);
      });
    });
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: key === 'composer' });
  };
  const getChangedNodes = (record: MutationRecord) => (record.type === 'characterData' ? [record.target] : [...record.addedNodes]);
  const probe: Probe = {
    painted: {},
    lastInputAt: 0,
    longTasks: [],
    watchText(text) {
      delete probe.painted[text];
      watch(text, (records) => records.some((record) => getChangedNodes(record).some((node) => node.textContent?.includes(text))));
    },
  };
  Object.assign(window, { benchProbe: probe });
  watch('composer', () => document.querySelector(composer) !== null);
  addEventListener('keydown', (event) => event.key === 'Enter' && (probe.lastInputAt = Date.now()), true);
  addEventListener('pointerdown', () => (probe.lastInputAt = Date.now()), true);
  const recordLongTasks = (list: PerformanceObserverEntryList) => probe.longTasks.push(...list.getEntries().map((task) => task.duration));
  new PerformanceObserver(recordLongTasks).observe({ type: 'longtask' });
}

export class Tab {
  readonly page: Page;
  readonly cdp: CDPSession;

  private constructor(page: Page, cdp: CDPSession) {
    this.page = page;
    this.cdp = cdp;
  }

  static async open(context: BrowserContext, composerSelector: string): Promise<Tab> {
    await context.addInitScript(installProbe, composerSelector);
    const page = await context.newPage();
    const cdp = await context.newCDPSession(page);
    await cdp.send('Performance.enable');
    return new Tab(page, cdp);
  }

  watchText(text: string): Promise<void> {
    return this.page.evaluate((watched) => benchProbe.watchText(watched), text);
  }

  /** Waits for `composer`, or for a text that is being watched. */
  async waitForPaint(key: string): Promise<number> {
    const time = await this.page.waitForFunction((name) => benchProbe.painted[name] ?? 0, key, { polling: 100 });
    return time.jsonValue();
  }

  getLastInputTime(): Promise<number> {
    return this.page.evaluate(() => benchProbe.lastInputAt);
  }

  /** The longest since the last call. */
  takeLongestTaskMs(): Promise<number> {
    return this.page.evaluate(() => Math.max(0, ...benchProbe.longTasks.splice(0)));
  }

  async getMetric(name: 'JSHeapUsedSize' | 'Nodes' | 'TaskDuration'): Promise<number> {
    const { metrics } = await this.cdp.send('Performance.getMetrics');
    return metrics.find((metric) => metric.name === name)?.value ?? Number.NaN;
  }

  /** Memory after a collection. `pageMB` is the JavaScript heap and WebAssembly memory, without any workers'. */
  async measureMemory() {
    await this.cdp.send('HeapProfiler.collectGarbage');
    const heapMB = (await this.getMetric('JSHeapUsedSize')) / 1e6;
    const wasmMB = (await this.#getWasmBytes()) / 1e6;
    const elements = await this.page.evaluate(() => document.querySelectorAll('*').length);
    return { pageMB: heapMB + wasmMB, heapMB, wasmMB, domNodes: await this.getMetric('Nodes'), elements };
  }

  async #getWasmBytes(): Promise<number> {
    const prototype = await this.cdp.send('Runtime.evaluate', { expression: 'WebAssembly.Memory.prototype' });
    const { objects } = await this.cdp.send('Runtime.queryObjects', { prototypeObjectId: prototype.result.objectId ?? '' });
    const { result } = await this.cdp.send('Runtime.callFunctionOn', {
      objectId: objects.objectId,
      functionDeclaration: 'function () { return this.reduce((total, memory) => total + memory.buffer.byteLength, 0) }',
    });
    return result.value as number;
  }
}
