// What every test imports: a server, a model, a workspace and a signed-in page of its own.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { test as base, expect } from '@playwright/test';
import { MockModel } from '../model/mock.ts';
import { Api } from './api.ts';
import { composer } from './page.ts';
import { BrowserErrors } from './browser-errors.ts';
import { Server, TOKEN } from './server.ts';
import { Workspace } from './workspace.ts';

export { DEFAULT_TITLE } from '../model/mock.ts';
export { Gate } from '../model/reply.ts';
export { chooseLanguage, expectAccessible, saveScreenshots } from './visual.ts';
export { expect, TOKEN };

const BINARY = process.env.SWITCHBACK_BIN ?? fileURLToPath(new URL('../../target/debug/switchback', import.meta.url));
const CONNECTION_ERROR = /net::ERR_|WebSocket connection to/;

interface Options {
  /** Whether the server starts with the mock model as its provider. */
  provider: boolean;
  serverEnv: Record<string, string>;
  /** In the workspace before the server starts. */
  files: Record<string, string>;
  signedIn: boolean;
  /** Where `page` is when the test begins. With null it has loaded nothing. */
  startAt: string | null;
}

interface Fixtures {
  /** A temporary directory that contains the workspace and the server's data. */
  root: string;
  workspace: Workspace;
  model: MockModel;
  server: Server;
  api: Api;
  browserErrors: BrowserErrors;
  /** Types a prompt and sends it. It does not wait for the reply. */
  send: (text: string) => Promise<void>;
}

export const test = base.extend<Options & Fixtures>({
  provider: [true, { option: true }],
  serverEnv: [{}, { option: true }],
  files: [{}, { option: true }],
  signedIn: [true, { option: true }],
  startAt: ['/', { option: true }],

  root: async ({}, use) => {
    const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'switchback-')));
    await use(root);
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  },

  workspace: async ({ root, files }, use) => {
    const workspace = new Workspace(path.join(root, 'project'));
    for (const [name, content] of Object.entries(files)) workspace.write(name, content);
    await use(workspace);
  },

  model: async ({}, use) => {
    const model = await MockModel.start();
    await use(model);
    model.close();
    expect(model.validationErrors, 'requests that a real service would reject').toEqual([]);
  },

  server: async ({ root, workspace, model, provider, serverEnv }, use, testInfo) => {
    const modelUrl = provider ? model.url : undefined;
    const server = new Server({ binary: BINARY, root, workspace: workspace.dir, modelUrl, env: serverEnv });
    await server.start();
    await use(server);
    await server.stop();
    if (testInfo.status !== testInfo.expectedStatus) await testInfo.attach('server log', { body: server.log });
    expect(server.log).not.toContain('panicked at');
  },

  baseURL: ({ server }, use) => use(server.url),

  api: ({ server }, use) => use(new Api(server.url)),

  browserErrors: async ({ server }, use) => {
    const browserErrors = new BrowserErrors();
    await use(browserErrors);
    if (server.wasStopped) browserErrors.allow(CONNECTION_ERROR);
    expect(browserErrors.unexpected, 'errors in the browser').toEqual([]);
  },

  context: async ({ context, browserErrors, signedIn }, use) => {
    browserErrors.watch(context);
    if (signedIn) await context.request.get(`/?token=${TOKEN}`);
    await use(context);
  },

  page: async ({ page, startAt }, use) => {
    if (startAt !== null) await page.goto(startAt);
    await use(page);
  },

  send: ({ page, isMobile }, use) =>
    use(async (text) => {
      await composer(page).fill(text);
      if (isMobile) await page.getByRole('button', { name: 'Send', exact: true }).tap();
      else await composer(page).press('Enter');
      await expect(composer(page)).toHaveValue('');
    }),
});
