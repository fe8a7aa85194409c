// What the benchmark needs to know of a product, and steps that adapters share.
import type { ChildProcess } from 'node:child_process';
import type { Page } from '@playwright/test';

export interface AdapterOptions {
  /** An empty directory for all of the product's state. */
  root: string;
  port: number;
  url: string;
  modelUrl: string;
}

export interface Adapter {
  /** The file or directory that counts as the install. */
  install: string;
  /** The files and directories that count as stored data. */
  data: string[];
  /** CSS for a usable composer, and a Playwright selector for something that is present only during a turn. */
  selectors: { composer: string; busy: string };
  /** The path to load when `/` has no composer. */
  composerPath?: string;
  /** A fork leaves out the last reply. */
  branchDropsLastTurn?: boolean;

  start(): Promise<ChildProcess>;
  /** Gets from a fresh install to a usable composer. */
  completeFirstRun(page: Page): Promise<void>;
  openNewSession(page: Page): Promise<void>;
  /** Creates a session without a browser, and returns a way to prompt it. */
  seedSession(title: string): Promise<(text: string) => Promise<unknown>>;
  /** Ends with the click that is timed. */
  openSession(page: Page, title: string): Promise<void>;
  /** Forks at the last reply. Ends with the click that is timed, until that reply is drawn again. */
  branch(page: Page): Promise<void>;
}

export async function postJson<T>(url: string, body: object): Promise<T> {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${url}: ${response.status} ${await response.text()}`);
  return (await response.json()) as T;
}

/** Returns a variable that scripts/bench sets or checks. */
export function getRequiredEnv(name: 'PEERS_DIR' | 'SWITCHBACK_BIN' | 'BASELINE_BIN'): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: run the benchmark with scripts/bench`);
  return value;
}
