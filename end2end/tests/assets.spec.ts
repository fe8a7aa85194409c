// How the page reaches the browser.
import { expect, test } from '../support/fixtures.ts';
import { composer } from '../support/page.ts';

test.use({ startAt: null });

test('the index names every asset, and each is fetched once and cached as immutable', async ({ page }) => {
  const fetched: string[] = [];
  page.on('request', (request) => fetched.push(new URL(request.url()).pathname.slice(1)));
  const index = await (await page.goto('/'))?.text();
  await expect(composer(page)).toBeVisible();

  const assets = fetched.filter((path) => path.startsWith('assets/'));
  expect(assets.filter((path) => path.endsWith('.wasm'))).toHaveLength(1);
  for (const path of assets) {
    expect(index).toContain(path);
    expect((await page.request.head(path)).headers()['cache-control']).toContain('immutable');
  }
});

test('every coding of an asset holds the same bytes', async ({ request }) => {
  const index = await (await request.get('/s/any')).text();
  const stylesheet = `/${/assets\/\w+\.css/.exec(index)?.[0]}`;
  const get = (coding: string) => request.get(stylesheet, { headers: { 'accept-encoding': coding } });
  const plain = await (await get('identity')).text();
  expect(plain).toContain(':root');
  for (const coding of ['br', 'gzip']) {
    const response = await get(coding);
    expect(response.headers()['content-encoding']).toBe(coding);
    expect(await response.text()).toBe(plain);
  }
});

test('Brotli is preferred unless the client refuses it', async ({ request }) => {
  const cases = { 'gzip, deflate, br, zstd': 'br', 'GZIP;q=0.5': 'gzip', 'br; q=0, gzip': 'gzip', identity: undefined };
  for (const [accepted, expected] of Object.entries(cases)) {
    const response = await request.get('/favicon.svg', { headers: { 'accept-encoding': accepted } });
    expect(response.headers()['content-encoding'], accepted).toBe(expected);
    expect(response.headers()).toMatchObject({ 'content-type': 'image/svg+xml', vary: 'accept-encoding' });
  }
});

test('a file without a hash in its path is revalidated, also after a restart', async ({ request, server }) => {
  const { etag } = (await request.get('/favicon.svg')).headers();
  await server.restart();
  const unchanged = await request.get('/favicon.svg', { headers: { 'if-none-match': `"other", ${etag}` } });
  expect(unchanged.status()).toBe(304);
  expect(unchanged.headers()).toMatchObject({ 'cache-control': 'no-cache', vary: 'accept-encoding', etag });
  expect((await request.get('/favicon.svg', { headers: { 'if-none-match': '"other"' } })).status()).toBe(200);
});

test('HEAD and range requests are answered, and errors are not cached', async ({ request }) => {
  const headers = { 'accept-encoding': 'identity' };
  const getRange = (range: string) => request.get('/icon-192.png', { headers: { ...headers, range: `bytes=${range}` } });
  const size = (await (await request.get('/icon-192.png')).body()).length;
  expect((await request.head('/icon-192.png', { headers })).headers()['content-length']).toBe(`${size}`);
  expect(await (await getRange('1-3')).text()).toBe('PNG');

  const errors = [await getRange(`${size}-`), await request.get('/assets/missing.css'), await request.get('/favicon.svg.br')];
  expect(errors.map((response) => response.status())).toEqual([416, 404, 404]);
  for (const response of errors) expect(response.headers()['cache-control']).toBe('no-store');
});

test('the policy blocks inline scripts and styles, and the tests would notice', async ({ page, browserErrors }) => {
  await page.goto('/');
  await page.evaluate(() => {
    const add = (tag: string, textContent: string) =>
      document.head.append(Object.assign(document.createElement(tag), { textContent }));
    add('script', 'document.body.remove()');
    add('style', 'body { display: none }');
  });
  await expect(composer(page)).toBeVisible();
  await expect.poll(() => browserErrors.unexpected).toHaveLength(2);
  browserErrors.allow(/Content Security Policy/);
});
