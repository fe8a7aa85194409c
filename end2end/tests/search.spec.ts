// The palette, jumping to a turn, and the sheet of shortcuts.
import type { Page } from '@playwright/test';
import { expect, expectAccessible, Gate, saveScreenshots, test } from '../support/fixtures.ts';
import { button, composer, sidebar, transcript, turn } from '../support/page.ts';

const palette = (page: Page) => page.getByRole('dialog', { name: 'Search' });
const field = (page: Page) => palette(page).getByRole('combobox');
const group = (page: Page, name: string) => palette(page).getByRole('group', { name }).getByRole('option');

async function search(page: Page, query: string): Promise<void> {
  await expect(composer(page)).toBeVisible();
  await page.keyboard.press('ControlOrMeta+k');
  await field(page).fill(query);
}

async function choose(page: Page, query: string): Promise<void> {
  await search(page, query);
  await field(page).press('Enter');
  await expect(palette(page)).toBeHidden();
}

async function expectMarked(page: Page, number: number): Promise<void> {
  await expect(turn(page, number)).toHaveAttribute('aria-current', 'location');
  await expect(turn(page, number)).toBeFocused();
  await expect(turn(page, number).locator('.prompt').first()).toBeInViewport({ ratio: 1 });
}

test('the palette finds sessions and text, and a hit opens its turn', async ({ page, api, model }) => {
  model.reply({ text: 'The parser drops <img src=x> tags.' }, { text: '🙂 数据库连接已修复，parser 也正常。' });
  const session = await api.createSession({ title: 'Parser work' });
  for (const prompt of ['Why are images lost?', '请检查连接']) await api.runTurn(session, prompt);
  const archived = await api.createSession({ title: 'Old parser notes' });
  await api.call('PATCH', `/api/sessions/${archived}`, { archived: true });

  await search(page, 'parse');
  await expect(group(page, 'Sessions')).toHaveText([/^Parser work/, 'Old parser notesArchived']);
  const hits = group(page, 'In conversations');
  await expect(hits).toHaveText([/数据库连接已修复.*Parser work · Turn 2/, /drops <img src=x> tags.*Turn 1/]);
  await expect(hits.locator('mark')).toHaveText(['parser', 'parser']);
  await expect(palette(page).getByRole('status')).toHaveText('4 results');
  await expectAccessible(page);
  await saveScreenshots(page, 'palette');

  await field(page).press('ArrowUp');
  await expect(hits.last()).toHaveAttribute('aria-selected', 'true');
  await expect(field(page)).toHaveAttribute('aria-activedescendant', `${await hits.last().getAttribute('id')}`);
  await field(page).press('Enter');
  await expect(page).toHaveURL(`/s/${session}`);
  await expectMarked(page, 1);
  await expectAccessible(page);

  await search(page, '库');
  await expect(hits.locator('mark')).toHaveText(['库']);
  await hits.click();
  await expectMarked(page, 2);
  await expect(turn(page, 1)).toHaveAttribute('aria-current', 'false');
  await choose(page, 'old notes');
  await expect(page.getByText('This session is archived.')).toBeVisible();
});

test('Enter waits for the hits of what was typed, and leaves an input method alone', async ({ page, api, browserErrors }) => {
  browserErrors.allow(/net::ERR_/);
  const session = await api.createSession({ title: 'Zoo' });
  for (const prompt of ['Otter', 'Walrus']) await api.runTurn(session, prompt);
  await page.route(/q=broken/, (route) => route.abort());
  await search(page, 'broken');
  await expect(palette(page).getByRole('status')).toHaveText('The server cannot be reached.');
  await field(page).fill('giraffe');
  await expect(palette(page).getByRole('status')).toHaveText('Nothing matches.');
  await expectAccessible(page);

  await field(page).fill('otter');
  await expect(group(page, 'In conversations')).toHaveText([/Turn 1/]);
  await field(page).dispatchEvent('keydown', { key: 'Enter', isComposing: true, bubbles: true });
  const gate = new Gate();
  await page.route(/q=walrus/, (route) => gate.released.then(() => route.continue()));
  await field(page).fill('walrus');
  await field(page).press('Enter');
  gate.release();
  await expectMarked(page, 2);
});

test('a far turn is shown without the turns between', async ({ page, api, model, send }) => {
  const session = await api.createSession({ title: 'Long' });
  for (let number = 1; number <= 24; number++) await api.runTurn(session, `Prompt n${number} mock:long kb=1`);
  await choose(page, 'n17');
  await expectMarked(page, 17);

  await choose(page, 'n6');
  await expectMarked(page, 6);
  await expect(page.getByRole('article')).toHaveCount(9);
  await expectAccessible(page);
  await saveScreenshots(page, 'far-turn');
  await button(page, 'Show earlier turns').click();
  await expect(turn(page, 1)).toBeInViewport();
  await button(page, 'Show later turns').click();
  await expectMarked(page, 6);
  await button(page, 'Back to the latest turn').click();
  await expect(turn(page, 24)).toBeInViewport();

  await choose(page, 'n3');
  await expectMarked(page, 3);
  model.reply({ text: 'Still here.' });
  await send('Hello');
  await expect(transcript(page).getByText('Still here.')).toBeInViewport();
});

test('going back from a far turn counts the turns and the changes that are not loaded', async ({ page, api, model }) => {
  const session = await api.createSession({ title: 'Long' });
  for (let number = 1; number <= 24; number++) {
    if (number === 10) model.reply({ calls: [['write', { path: 'new.txt', content: 'New' }]] }, { text: 'Written.' });
    await api.runTurn(session, `Prompt n${number} mock:long kb=1`);
  }
  await choose(page, 'n3');
  await turn(page, 3).getByRole('button', { name: /^Edit/ }).click();
  await expect(page.getByRole('dialog').getByText('22 turns are left behind')).toBeVisible();
  await expect(page.getByRole('dialog').getByText('new.txt')).toBeVisible();
});

test('actions run from the palette', async ({ page, api }) => {
  const session = await api.createSession({ title: 'Chores' });
  await search(page, '');
  await expect(group(page, 'Sessions')).toHaveText([/^Chores/]);
  await expect(group(page, 'Actions').filter({ hasText: /timeline|Archive/ })).toHaveCount(0);
  await field(page).press('Enter');
  await expect(page).toHaveURL(`/s/${session}`);

  for (const [query, name] of [['timel', 'Timeline'], ['设置', 'Settings'], ['add work', /workspace/i], ['short', /shortcuts/]] as const) {
    await choose(page, query);
    await expect(page.getByRole('dialog', { name })).toBeVisible();
    await page.keyboard.press('Escape');
    await expect(page.getByRole('dialog')).toBeHidden();
  }
  await choose(page, 'dark');
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark');
  await choose(page, 'archive');
  await expect(page.getByText('This session is archived.')).toBeVisible();
  await choose(page, 'new sess');
  await expect(page).toHaveURL('/');
  await choose(page, 'tour');
  await expect(page.getByText(/the replies are scripted/)).toBeVisible();
  await choose(page, 'language');
  await expect(page.locator('html')).toHaveAttribute('lang', 'zh-Hans');
});

test('the keys open and close the palette and the sheet, and the focus comes back', async ({ page }) => {
  await composer(page).fill('A draft');
  await search(page, 'x');
  await page.keyboard.press('ControlOrMeta+k');
  await expect(composer(page)).toBeFocused();

  await page.keyboard.press('ControlOrMeta+/');
  const sheet = page.getByRole('dialog', { name: 'Keyboard shortcuts' });
  await expect(sheet.getByRole('heading', { level: 3 })).toHaveText(['Anywhere', 'Writing', 'Surveys', 'Lists and menus']);
  await expectAccessible(page);
  await saveScreenshots(page, 'shortcuts');
  await page.keyboard.press('Escape');
  await expect(composer(page)).toBeFocused();
  await expect(composer(page)).toHaveValue('A draft');
});

test('on a phone, search starts in the drawer', { tag: '@phone' }, async ({ page, api }) => {
  const session = await api.createSession({ title: 'Zoo' });
  for (const prompt of ['Otter', 'Walrus mock:long kb=3']) await api.runTurn(session, prompt);
  await page.goto(`/s/${session}`);
  await button(page, 'Show sidebar').tap();
  await button(sidebar(page), 'Search').tap();
  await field(page).fill('otter');
  await expect(group(page, 'In conversations')).toHaveCount(1);
  await expectAccessible(page);
  await group(page, 'In conversations').tap();
  await expect(sidebar(page)).toBeHidden();
  await expectMarked(page, 1);
});
