// One product under measurement: its server, its model and its browser.
import type { ChildProcess } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Browser, type BrowserContext, chromium } from '@playwright/test';
import { MockModel } from '../model/mock.ts';
import { getLaunchOptions } from '../support/browser.ts';
import { terminateProcess, hasExited } from '../support/process.ts';
import type { Adapter, AdapterOptions } from './adapter.ts';
import { getDiskBytes, getProcessUsage } from './machine.ts';
import { KEEP, PORT } from './options.ts';
import { Tab } from './tab.ts';

const TIMEOUT_MS = 180_000;
const POLL_INTERVAL_MS = 10;

export async function waitUntil(description: string, check: () => unknown): Promise<void> {
  for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_INTERVAL_MS)) {
    if (await check()) return;
  }
  throw new Error(`timed out waiting for ${description}`);
}

export class Product {
  readonly url = `http://127.0.0.1:${PORT}`;
  readonly adapter: Adapter;
  readonly root: string;
  readonly model: MockModel;
  readonly #browser: Browser;
  #server?: ChildProcess;
  #storageState?: Awaited<ReturnType<BrowserContext['storageState']>>;

  private constructor(createAdapter: (options: AdapterOptions) => Adapter, root: string, model: MockModel, browser: Browser) {
    this.root = root;
    this.model = model;
    this.#browser = browser;
    this.adapter = createAdapter({ root, port: PORT, url: this.url, modelUrl: model.url });
  }

  /** Gives `use` a fresh install that is running and has been through its first run. */
  static async with(createAdapter: (options: AdapterOptions) => Adapter, use: (product: Product) => Promise<void>): Promise<void> {
    const browser = await chromium.launch(getLaunchOptions());
    const root = mkdtempSync(path.join(tmpdir(), 'bench-'));
    const model = await MockModel.start();
    model.recording = false;
    let product: Product | undefined;
    try {
      product = new Product(createAdapter, root, model, browser);
      await product.#completeFirstRun();
      await use(product);
    } finally {
      await browser.close();
      if (product) await terminateProcess(product.#server, 'SIGTERM');
      model.close();
      if (KEEP) console.error(`state kept in ${root}`);
      else rmSync(root, { recursive: true, force: true });
    }
  }

  get composerUrl(): string {
    return this.url + (this.adapter.composerPath ?? '');
  }

  getServerUsage() {
    return getProcessUsage(this.#server?.pid);
  }

  getStoredBytes(): number {
    return getDiskBytes(this.adapter.data);
  }

  /** When the model got and answered the request with this tag, once it has. */
  getTiming(tag: string) {
    return this.model.timings.findLast((timing) => timing.tag === tag);
  }

  /** Returns the milliseconds from spawning the server to its first HTTP 200. */
  async restart(): Promise<number> {
    await terminateProcess(this.#server, 'SIGTERM');
    const startedAt = Date.now();
    const server = (this.#server = await this.adapter.start());
    await waitUntil('HTTP 200', () => {
      if (hasExited(server)) throw new Error('the server exited while starting');
      return fetch(this.url).then((response) => response.ok, () => false);
    });
    return Date.now() - startedAt;
  }

  /** A tab that has loaded nothing and has an empty HTTP cache. */
  async withBlankTab<T>(use: (tab: Tab) => Promise<T>): Promise<T> {
    const viewport = { width: 1440, height: 900 };
    const context = await this.#browser.newContext({ viewport, locale: 'en-US', storageState: this.#storageState });
    context.setDefaultTimeout(TIMEOUT_MS);
    try {
      return await use(await Tab.open(context, this.adapter.selectors.composer));
    } finally {
      await context.close();
    }
  }

  /** A tab that is idle on a new session. */
  withNewSession<T>(use: (tab: Tab) => Promise<T>): Promise<T> {
    return this.withBlankTab(async (tab) => {
      await tab.page.goto(this.url);
      await this.adapter.openNewSession(tab.page);
      await sleep(1000);
      return use(tab);
    });
  }

  async #completeFirstRun(): Promise<void> {
    await this.restart();
    await sleep(2000);
    this.#storageState = await this.withBlankTab(async ({ page }) => {
      await page.goto(this.url);
      await this.adapter.completeFirstRun(page);
      return page.context().storageState();
    });
  }
}
