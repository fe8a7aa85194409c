// The first run, providers, and the rest of Settings.
import { expect, expectAccessible, saveScreenshots, test } from '../support/fixtures.ts';
import { button, composer, changeSettings, getSessionId, turn } from '../support/page.ts';

const KEY = 'sk-a-key-that-must-stay-on-the-server';

test.describe('with no provider', () => {
  test.use({ provider: false });

  test('a preset is tested, saved and used, and its key never comes back', async ({ page, model, api, send }) => {
    model.models = [{ id: 'small', context_length: 32_000 }, { id: 'large', context_length: 256_000 }];
    await expect(page.getByRole('heading', { name: 'Welcome to Switchback' })).toBeVisible();
    await expectAccessible(page);
    await saveScreenshots(page, 'welcome');

    await page.getByRole('button', { name: 'OpenAI-compatible' }).click();
    await page.getByLabel('Base URL').fill(model.url);
    await page.getByLabel('API key').fill(KEY);
    await button(page, 'Test connection').click();
    await expect(page.getByText('Connected. Found 2 models.')).toBeVisible();
    await page.getByRole('radio', { name: 'small' }).check();
    await expect(page.getByLabel('Context size')).toHaveValue('32000');
    await expectAccessible(page);
    await saveScreenshots(page, 'provider');
    await button(page, 'Save').click();

    await expect(button(page, 'Model: small')).toBeVisible();
    await send('Hello');
    await expect(turn(page, 1)).toContainText('Hello from the mock model.');
    expect(JSON.stringify(await api.call('GET', '/api/bootstrap'))).not.toContain(KEY);
  });

  test('a failed test says why, and a model can be typed in instead', async ({ page, model, api, browserErrors }) => {
    browserErrors.allow(/providers\/test/);
    await page.getByRole('button', { name: 'OpenAI-compatible' }).click();
    await page.getByLabel('Base URL').fill(`${model.url}/wrong`);
    await button(page, 'Test connection').click();
    await expect(page.getByRole('dialog').getByRole('alert')).toContainText(/ends in \/v1.*HTTP 404/);

    await page.getByLabel('Base URL').fill(model.url);
    await page.getByLabel('Model ID').fill('my-own');
    await page.getByLabel('Model ID').press('Enter');
    await page.getByLabel('Context size').fill('8192');
    await page.getByLabel('Supports images').uncheck();
    await button(page, 'Save').click();

    await expect(composer(page)).toBeVisible();
    const models = [expect.objectContaining({ id: 'my-own', context_window: 8192, images: false })];
    expect(await api.call('GET', '/api/bootstrap')).toMatchObject({
      providers: expect.arrayContaining([expect.objectContaining({ models })]),
    });
  });

  test('the guided tour starts, and says that it is scripted', async ({ page }) => {
    await page.getByRole('button', { name: 'Take the guided tour' }).click();
    await expect(turn(page, 1).locator('.reply').first()).toBeVisible();
    await expect(page.getByText('the replies are scripted')).toBeVisible();
    await saveScreenshots(page, 'tour');
  });
});

test('a provider is added, made the default, edited and removed in Settings', async ({ page, model }) => {
  model.models = [{ id: 'second' }];
  await button(page, 'Settings').click();
  await button(page, 'Add provider').click();
  await page.getByRole('menuitem', { name: 'OpenAI-compatible' }).click();
  await page.getByLabel('Name', { exact: true }).fill('Lab');
  await page.getByLabel('Base URL').fill(model.url);
  await page.getByLabel('API key').fill(KEY);
  await button(page, 'Save').click();

  await button(page, 'Default model: mock').click();
  await saveScreenshots(page, 'model-picker');
  await page.getByRole('group', { name: 'Lab' }).getByRole('menuitemradio', { name: 'second' }).click();
  await expect(button(page, 'Default model: second')).toBeVisible();
  await expectAccessible(page);
  await saveScreenshots(page, 'settings');

  await button(page, 'Edit Lab').click();
  await expect(page.getByLabel('API key')).toHaveValue('');
  await expect(page.getByLabel('API key')).toHaveAttribute('placeholder', /Saved/);
  await page.keyboard.press('Escape');
  await expect(button(page, 'Edit Lab')).toBeFocused();

  await button(page, 'Remove Lab').click();
  await button(page, 'Remove').click();
  await expect(button(page, 'Default model: mock')).toBeVisible();
});

test('the effort that is picked goes with the session', async ({ page, api, send }) => {
  await button(page, 'Model: mock').click();
  await page.getByRole('radio', { name: 'High' }).check();
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await send('Think hard');
  await expect(turn(page, 1)).toBeVisible();
  const session = await api.call('GET', `/api/sessions/${getSessionId(page)}`);
  expect(session).toMatchObject({ options: { model: { model: 'mock', effort: 'high' } } });
});

test('language, theme and step limit apply at once and last', async ({ page, api }) => {
  await button(page, 'Settings').click();
  await page.getByLabel('Step limit').fill('0');
  await page.getByRole('radio', { name: 'Dark' }).check();
  await expect.poll(() => api.call('GET', '/api/bootstrap')).toMatchObject({ settings: { step_limit: 1 } });
  await page.getByRole('radio', { name: '中文' }).check();
  await expect(page.getByRole('dialog', { name: '设置' })).toBeVisible();
  await expectAccessible(page);

  await page.reload();
  await expect(page.getByRole('link', { name: '新会话' })).toBeVisible();
  await expect(page.locator('html')).toHaveAttribute('lang', 'zh-Hans');
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
});

test.describe('in a Chinese browser', () => {
  test.use({ locale: 'zh-CN', provider: false });

  test('the page and the tour start in Chinese', async ({ page }) => {
    await expect(page.getByRole('heading', { name: '欢迎使用 Switchback' })).toBeVisible();
    await saveScreenshots(page, 'welcome-zh');
    await page.getByRole('button', { name: '开始导览' }).click();
    await expect(page.locator('.reply').first()).toContainText(/\p{Script=Han}/u);
    await saveScreenshots(page, 'tour-zh');
  });
});

test('a slow reload of the settings never takes back a later change', async ({ page }) => {
  await button(page, 'Settings').click();
  const held: (() => Promise<void>)[] = [];
  await page.route('**/api/bootstrap', async (route) => {
    const response = await route.fetch();
    held.push(() => route.fulfill({ response }));
  });
  const switchOff = (name: string) => changeSettings(page, () => page.getByRole('switch', { name, exact: true }).uncheck());
  await switchOff('Prompt history');
  await expect.poll(() => held.length).toBeGreaterThan(0);
  await switchOff('Commands');
  await Promise.all([page.waitForEvent('requestfinished', (request) => request.url().endsWith('bootstrap')), held[0]?.()]);
  const saved = await switchOff('Optimize');
  expect(await saved.json()).toMatchObject({ history: false, commands: false, optimize: false });
  await page.unrouteAll({ behavior: 'ignoreErrors' });
});
