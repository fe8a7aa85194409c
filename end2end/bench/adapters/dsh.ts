// DeepSeek Harness, at the version in peers/dsh.json. Later ones may need other selectors.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { button } from '../../support/page.ts';
import { type Adapter, postJson, getRequiredEnv, type AdapterOptions } from '../adapter.ts';

const NEW_SESSION_PLACEHOLDER = 'Describe what you want to build';
const OFFLINE_PATCH = ['session-telemetry-otel', 'web-search-deepseek'].map((id) => `- id: ${id}\n  disabled: true\n`);

const selectors = {
  composer: [NEW_SESSION_PLACEHOLDER, 'Message the agent']
    .map((placeholder) => `textarea[placeholder="${placeholder}"]:enabled:not([readonly])`)
    .join(', '),
  busy: 'button[aria-label="Stop generating"]',
};

export function createDshAdapter({ root, port, url, modelUrl }: AdapterOptions): Adapter {
  const install = path.join(getRequiredEnv('PEERS_DIR'), 'dsh/node_modules');
  const home = path.join(root, 'home');
  const dshHome = path.join(root, 'dsh');
  const project = path.join(home, 'project');
  for (const dir of [dshHome, project]) mkdirSync(dir, { recursive: true });
  writeFileSync(path.join(dshHome, 'cordis.patch.yml'), OFFLINE_PATCH.join(''));

  /** The same calls that its own page makes. */
  async function call<T>(method: string, payload: object): Promise<T> {
    const request = { type: 'client-request', rpcId: randomUUID(), method, payload };
    const { result } = await postJson<{ result?: { ok: boolean; value: T } }>(`${url}/api/${method}`, request);
    if (!result?.ok) throw new Error(`${method}: ${JSON.stringify(result)}`);
    return result.value;
  }

  return {
    install,
    data: ['sessions', 'storages'].map((name) => path.join(dshHome, name)),
    selectors,

    async start() {
      const bin = path.join(install, '@deepseek-ai/dsh/lib/bin.js');
      return spawn(process.execPath, [bin, 'web', '--no-open', '--port', `${port}`], {
        cwd: project,
        stdio: ['ignore', 'ignore', 'inherit'],
        env: {
          PATH: process.env.PATH,
          HOME: home,
          DSH_HOME: dshHome,
          DSH_TELEMETRY_DISABLED: '1',
          DEEPSEEK_API_KEY: 'mock',
          DEEPSEEK_BASE_URL: modelUrl,
          DEEPSEEK_SEARCH_BASE_URL: modelUrl,
        },
      });
    },

    async completeFirstRun(page) {
      for (const name of ['Continue', 'Choose workspace', 'project']) await button(page, name).click();
      await page.waitForTimeout(500);
      await button(page, 'Open').click();
      await page.waitForSelector(selectors.composer);
    },

    async openNewSession(page) {
      await page.waitForSelector(selectors.composer);
      await button(page, 'New session').last().click();
      await page.getByPlaceholder(NEW_SESSION_PLACEHOLDER).waitFor();
    },

    async seedSession(title) {
      const { items } = await call<{ items: { workspaceId: string }[] }>('workspace.list', {});
      const { sessionId } = await call<{ sessionId: string }>('session.create', { workspaceId: items[0]?.workspaceId });
      await call('session.rename', { sessionId, title });
      return (text) =>
        call('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }], clientTimeZone: 'UTC' });
    },

    async openSession(page, title) {
      const tree = page.getByRole('tree');
      const more = tree.getByText(/^Show \d+ more/);
      if (await more.count()) await more.click();
      await tree.getByText(title, { exact: true }).click();
    },

    branch: (page) => page.locator('button[aria-label="Branch into a new conversation"]').last().click(),
  };
}
