// Switchback, as the tests run it.
import path from 'node:path';
import { Api } from '../../support/api.ts';
import { button } from '../../support/page.ts';
import { Server, TOKEN } from '../../support/server.ts';
import { Workspace } from '../../support/workspace.ts';
import type { Adapter, AdapterOptions } from '../adapter.ts';

const selectors = {
  composer: 'textarea[aria-label="Message"]:enabled',
  busy: 'button[aria-label="Stop"], button:text-is("Stop")',
};

export function createSwitchbackAdapter(binary: string, databaseUrl: string | undefined, { root, port, url, modelUrl }: AdapterOptions): Adapter {
  const env = databaseUrl ? { SWITCHBACK_DATABASE_URL: databaseUrl } : undefined;
  const server = new Server({ binary, root, port, modelUrl, env, workspace: new Workspace(path.join(root, 'project')).dir });
  const api = new Api(url);

  return {
    install: binary,
    data: [server.dataDir],
    selectors,

    start: () => server.start(),

    async completeFirstRun(page) {
      await page.goto(`${url}/?token=${TOKEN}`);
      await this.openNewSession(page);
    },

    // `/` is a new session.
    openNewSession: (page) => page.locator(selectors.composer).waitFor(),

    async seedSession(title) {
      const session = await api.createSession({ title });
      return (text) => api.prompt(session, text);
    },

    // A fork's title begins with the original's, and the original is the least recently active of them.
    openSession: (page, title) => page.getByRole('link', { name: title }).last().click(),

    async branch(page) {
      await button(page, 'More actions').last().click();
      await page.getByRole('menuitem', { name: /^Branch/ }).click();
    },
  };
}
