// Behind a real nginx, at the root and under a prefix.
import path from 'node:path';
import { test as base, expect, Gate, TOKEN } from '../support/fixtures.ts';
import { findFreePort, type ProxyConfig, startNginx } from '../support/nginx.ts';
import { composer, turn } from '../support/page.ts';
import { terminateProcess } from '../support/process.ts';

const SITES: Record<string, ProxyConfig> = {
  'at the root': { prefix: '/', stripsPrefix: false },
  'under a prefix that is passed on': { prefix: '/some/prefix/', stripsPrefix: false },
  'under a prefix that is stripped': { prefix: '/some/prefix/', stripsPrefix: true },
};

const test = base.extend<{ site: ProxyConfig; publicUrl: URL; nginx: void }>({
  site: [{ prefix: '/', stripsPrefix: false }, { option: true }],
  // Another host than the server's own, so that cookies and origins have to follow the public address.
  publicUrl: async ({ site }, use) => use(new URL(`http://localhost:${await findFreePort()}${site.prefix}`)),
  serverEnv: ({ publicUrl }, use) => use({ SWITCHBACK_PUBLIC_URL: publicUrl.href }),
  nginx: [
    async ({ root, server, publicUrl, site }, use) => {
      const nginx = await startNginx(path.join(root, 'nginx'), Number(publicUrl.port), server.url, site);
      await use();
      await terminateProcess(nginx, 'SIGTERM');
    },
    { auto: true },
  ],
});

test.use({ signedIn: false, startAt: null });

for (const [name, site] of Object.entries(SITES)) {
  test.describe(name, () => {
    test.use({ site });

    test('sign-in, a live reply, a restart and a reloaded deep link work', async ({ page, context, model, server, send, publicUrl, browserErrors }) => {
      const addresses: string[] = [];
      context.on('request', (request) => addresses.push(request.url()));
      page.on('websocket', (socket) => addresses.push(socket.url().replace('ws', 'http')));
      const gate = new Gate();
      model.reply({ text: ['Through the', gate, ' proxy.'] }, { text: 'Still here.' });

      await page.goto(`${publicUrl}?token=${TOKEN}`);
      await expect(page).toHaveURL(publicUrl.href);
      expect((await context.cookies()).map((cookie) => cookie.path)).toEqual([site.prefix.replace(/(.)\/$/, '$1')]);
      await send('Hello');
      await expect(turn(page, 1)).toContainText('Through the');
      gate.release();
      await expect(turn(page, 1)).toContainText('Through the proxy.');

      await expect(page).toHaveURL(new RegExp(`^${publicUrl}s/[\\w-]+$`));
      await page.reload();
      await expect(turn(page, 1)).toContainText('Through the proxy.');

      browserErrors.allow(/status of 502/);
      await server.restart();
      await expect(composer(page)).toBeEditable();
      await send('Again');
      await expect(turn(page, 2)).toContainText('Still here.');

      expect(addresses).toContain(`${publicUrl}api/socket`);
      expect(addresses.filter((address) => !address.startsWith(publicUrl.href))).toEqual([]);
    });

    test('the app can be installed from a deep link', async ({ page, context, api, publicUrl }) => {
      await page.goto(`${publicUrl}s/${await api.createSession()}?token=${TOKEN}`);
      await expect(composer(page)).toBeVisible();
      const browser = await context.newCDPSession(page);

      const { url, errors, manifest } = await browser.send('Page.getAppManifest');
      expect({ errors, ...manifest }).toMatchObject({ errors: [], startUrl: publicUrl.href, scope: publicUrl.href });
      const { installabilityErrors } = await browser.send('Page.getInstallabilityErrors');
      expect(installabilityErrors.filter((error) => error.errorId !== 'in-incognito')).toEqual([]);

      const { icons } = (await (await context.request.get(url)).json()) as { icons: { src: string; sizes: string }[] };
      const apple = await page.locator('link[rel=apple-touch-icon]').evaluate((link: HTMLLinkElement) => link.href);
      for (const { src, sizes } of [...icons, { src: apple, sizes: '180x180' }]) {
        const size = await page.evaluate(async (address) => {
          const image = Object.assign(new Image(), { src: address });
          await image.decode();
          return `${image.width}x${image.height}`;
        }, new URL(src, url).href);
        expect(size).toBe(sizes);
      }
    });

    test('a large attachment gets through', async ({ request, publicUrl }) => {
      const picture = await (await request.get(`${publicUrl}icon-192.png`)).body();
      const upload = { data: Buffer.concat([picture], 2 << 20), headers: { authorization: `Bearer ${TOKEN}` } };
      await expect(await request.post(`${publicUrl}api/attachments?name=large.png`, upload)).toBeOK();
    });
  });
}
