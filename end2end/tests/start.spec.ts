// Getting in: the token, the first prompt, and addresses that lead nowhere.
import { DEFAULT_TITLE, expect, expectAccessible, saveScreenshots, test, TOKEN } from '../support/fixtures.ts';
import { button, composer, sidebar, turn } from '../support/page.ts';

test('the first prompt opens a session with an address and a title', async ({ page, send }) => {
  await expect(composer(page)).toBeVisible();
  await expectAccessible(page);
  await saveScreenshots(page, 'home');

  await send('Say hello');
  await expect(page).toHaveURL(/\/s\/[\w-]+$/);
  await expect(turn(page, 1)).toContainText('Hello from the mock model.');
  await expect(sidebar(page).getByRole('link', { name: DEFAULT_TITLE })).toHaveAttribute('aria-current', 'page');
  await expect(page).toHaveTitle(`${DEFAULT_TITLE} · Switchback`);

  await page.goBack();
  await expect(page.getByRole('heading', { name: 'What shall we work on?' })).toBeVisible();
});

test('each composer keeps its own draft through a reload', async ({ page, api }) => {
  await api.createSession({ title: 'Other' });
  await composer(page).fill('for a new session');
  await sidebar(page).getByRole('link', { name: 'Other' }).click();
  await expect(page.getByText('Nothing here yet')).toBeVisible();
  await composer(page).fill('for this one');

  await page.reload();
  await expect(composer(page)).toHaveValue('for this one');
  await page.getByRole('link', { name: 'New session' }).click();
  await expect(composer(page)).toHaveValue('for a new session');
});

test('an address with no session says so and leads home', async ({ page }) => {
  await page.goto('/s/no-such-session');
  await expect(page.getByRole('heading', { name: 'Session not found' })).toBeVisible();
  await expectAccessible(page);
  await saveScreenshots(page, 'not-found');
  await page.getByRole('link', { name: 'Start a session' }).click();
  await expect(composer(page)).toBeVisible();
});

test.describe('without the token', () => {
  test.use({ signedIn: false, startAt: null });

  test('the page says where to find it, and unlocks to the address that was asked for', async ({ page, api, server }) => {
    await page.goto(`/s/${await api.createSession({ title: 'Private' })}`);
    await expect(page.getByText('printed an address with a token')).toBeVisible();
    await expect(page.getByText('Private')).toBeHidden();
    await expectAccessible(page);

    await page.getByLabel('Token').fill('not the token');
    await button(page, 'Unlock').click();
    await expect(page.getByRole('alert')).toHaveText('That token was not accepted.');
    await saveScreenshots(page, 'locked');

    await page.getByLabel('Token').fill(`${server.url}/?token=${TOKEN}`);
    await button(page, 'Unlock').click();
    await expect(page.getByRole('heading', { name: 'Private' })).toBeVisible();
    expect(page.url()).not.toContain('token');
  });
});

test('where no sandbox works, the page says that every command asks', async ({ page }) => {
  await page.route('**/api/bootstrap', async (route) => {
    const bootstrap = await (await route.fetch()).json();
    await route.fulfill({ json: { ...bootstrap, sandbox: 'none' } });
  });
  await page.reload();
  await expect(page.getByText('No sandbox works on this server, so every command asks first.')).toBeVisible();
  await saveScreenshots(page, 'no-sandbox');
  await page.unrouteAll({ behavior: 'ignoreErrors' });
});

test.describe('under a sub-path', () => {
  test.use({ signedIn: false, startAt: null, serverEnv: {} });

  test('links, the API, the stream and a reload all stay below it', async ({ page, server, serverEnv, send }) => {
    // The public address holds the port, which only a first start tells.
    const home = `${server.url}/some/prefix/`;
    serverEnv.SWITCHBACK_PUBLIC_URL = home;
    await server.stop();
    void server.start().catch(() => {});
    await expect.poll(() => server.log).toContain(home);
    const requested: string[] = [];
    page.on('request', (request) => requested.push(request.url()));
    page.on('websocket', (socket) => requested.push(socket.url().replace('ws', 'http')));

    await page.goto(`${home}?token=${TOKEN}`);
    await send('Hello');
    await expect(page).toHaveURL(/\/some\/prefix\/s\/\w+$/);
    await page.reload();
    await expect(turn(page, 1)).toContainText('Hello from the mock model.');
    await page.getByRole('link', { name: 'New session' }).click();
    await expect(page.getByRole('heading', { name: 'What shall we work on?' })).toBeVisible();
    await sidebar(page).getByRole('link', { name: DEFAULT_TITLE }).click();
    await expect(turn(page, 1)).toBeVisible();
    expect(requested.filter((url) => !url.startsWith(home))).toEqual([]);

    await page.goto(home.slice(0, -1));
    await expect(sidebar(page).getByRole('link', { name: DEFAULT_TITLE })).toBeVisible();
  });
});
