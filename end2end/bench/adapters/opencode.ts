// opencode's web UI, at the version in peers/opencode.json. It runs outside git, and so takes no snapshots.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { button } from '../../support/page.ts';
import { type Adapter, postJson, getRequiredEnv, type AdapterOptions } from '../adapter.ts';

const DISABLED_FEATURES = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS', 'CLAUDE_CODE', 'EXTERNAL_SKILLS'];
const XDG_DIRECTORIES = ['config', 'data', 'cache', 'state'];

const selectors = {
  composer: '[data-component="prompt-input"][contenteditable="true"]',
  busy: 'button[aria-label="Stop"]',
};

function configure(configDir: string, baseURL: string): void {
  const models = { mock: { name: 'Mock', tool_call: true, limit: { context: 1_000_000, output: 32_000 } } };
  const config = {
    autoupdate: false,
    share: 'disabled',
    lsp: false,
    formatter: false,
    experimental: { openTelemetry: false },
    enabled_providers: ['mock'],
    model: 'mock/mock',
    small_model: 'mock/mock',
    provider: { mock: { npm: '@ai-sdk/openai-compatible', options: { baseURL, apiKey: 'mock' }, models } },
  };
  // At start-up it installs its plugin SDK into this directory, unless that seems to be there.
  const lock = { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } };
  mkdirSync(path.join(configDir, 'node_modules'), { recursive: true });
  writeFileSync(path.join(configDir, 'package-lock.json'), JSON.stringify(lock));
  writeFileSync(path.join(configDir, 'opencode.json'), JSON.stringify(config));
}

export function createOpencodeAdapter({ root, port, url, modelUrl }: AdapterOptions): Adapter {
  const install = path.join(getRequiredEnv('PEERS_DIR'), `opencode/node_modules/opencode-linux-${process.arch}`);
  const home = path.join(root, 'home');
  const project = path.join(home, 'project');
  mkdirSync(project, { recursive: true });
  configure(path.join(root, 'config/opencode'), modelUrl);

  return {
    install,
    data: ['opencode.db', 'opencode.db-wal', 'snapshot', 'storage'].map((name) => path.join(root, 'data/opencode', name)),
    selectors,
    // `/` is a list of sessions, so page loads are timed on the project's new-session link.
    composerPath: `/${Buffer.from(project).toString('base64url')}/session`,
    // A fork ends before the chosen prompt.
    branchDropsLastTurn: true,

    async start() {
      // `serve` is `web` without opening a browser.
      const server = spawn(path.join(install, 'bin/opencode'), ['serve', '--hostname', '127.0.0.1', '--port', `${port}`], {
        cwd: project,
        stdio: ['ignore', 'pipe', 'inherit'],
        env: {
          PATH: process.env.PATH,
          HOME: home,
          TMPDIR: root,
          ...Object.fromEntries(XDG_DIRECTORIES.map((name) => [`XDG_${name.toUpperCase()}_HOME`, path.join(root, name)])),
          ...Object.fromEntries(DISABLED_FEATURES.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
          npm_config_offline: 'true',
        },
      });
      // The port opens about 250 ms early, and requests made in that gap get no answer.
      const listening = new Promise<void>((resolve) => {
        server.stdout.on('data', (text: Buffer) => text.includes('listening') && resolve());
      });
      await Promise.race([listening, once(server, 'exit')]);
      return server;
    },

    async completeFirstRun(page) {
      await button(page, 'Add project').first().click();
      await page.getByRole('dialog').getByRole('button', { name: /project/ }).click();
      await page.getByRole('dialog').waitFor({ state: 'detached' });
      // Release notes and the icon of a desktop notification are fetched from the vendor's site.
      await page.evaluate(() => {
        const settings = JSON.parse(localStorage['settings.v3']);
        settings.general.releaseNotes = false;
        settings.notifications = { agent: false, permissions: false, errors: false };
        localStorage['settings.v3'] = JSON.stringify(settings);
      });
      await page.reload();
      await this.openNewSession(page);
    },

    async openNewSession(page) {
      await button(page, 'p project').waitFor();
      await button(page, 'New session').first().click();
      await page.waitForSelector(selectors.composer);
    },

    async seedSession(title) {
      const query = `?directory=${encodeURIComponent(project)}`;
      const { id } = await postJson<{ id: string }>(`${url}/session${query}`, { title });
      // Unlike the page's prompt_async, this returns when the turn has ended, so turns cannot overlap.
      return (text) => postJson(`${url}/session/${id}/message${query}`, { parts: [{ type: 'text', text }] });
    },

    async openSession(page, title) {
      await button(page, 'Home').click();
      await page.getByRole('region', { name: 'Recent sessions' }).getByText(title, { exact: true }).click();
    },

    async branch(page) {
      await page.click(selectors.composer);
      await page.keyboard.type('/fork');
      await page.waitForTimeout(400);
      await page.keyboard.press('Enter');
      await page.getByRole('dialog').locator('[data-slot="list-item"]').first().click();
    },
  };
}
