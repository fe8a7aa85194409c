// Sessions and workspaces in the sidebar.
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Page } from '@playwright/test';
import { expect, expectAccessible, Gate, saveScreenshots, test } from '../support/fixtures.ts';
import { button, composer, sidebar, turn } from '../support/page.ts';

const link = (page: Page, name: string) => sidebar(page).getByRole('link', { name, exact: true });

async function choose(page: Page, title: string, action: string) {
  await link(page, title).hover();
  await button(link(page, title).locator('..'), 'Session options').click();
  await page.getByRole('menuitem', { name: action }).click();
}

test('a session is renamed, archived, brought back and deleted', async ({ page, api }) => {
  await api.createSession({ title: 'Draft' });
  await choose(page, 'Draft', 'Rename');
  await page.keyboard.type('<b>Final</b>');
  await page.keyboard.press('Enter');

  await choose(page, '<b>Final</b>', 'Archive');
  await expect(link(page, '<b>Final</b>')).toBeHidden();
  await expect.poll(() => api.call('GET', '/api/sessions')).toMatchObject({ sessions: [] });
  await button(page, 'Undo').click();
  await expect.poll(() => api.call('GET', '/api/sessions')).toMatchObject({ sessions: [{ archived: false }] });
  await choose(page, '<b>Final</b>', 'Archive');
  await expect.poll(() => api.call('GET', '/api/sessions')).toMatchObject({ sessions: [] });

  await page.reload();
  await button(page, 'Archived sessions').click();
  await expect(button(page, 'Unarchive')).toBeVisible();
  await expectAccessible(page);
  await saveScreenshots(page, 'archive');
  await button(page, 'Unarchive').click();
  await expect(page.getByText('Nothing is archived.')).toBeVisible();
  await page.keyboard.press('Escape');

  await link(page, '<b>Final</b>').click();
  await choose(page, '<b>Final</b>', 'Delete');
  await expect(button(page, 'Cancel')).toBeFocused();
  await saveScreenshots(page, 'delete');
  await button(page, 'Delete').click();
  await expect(page).toHaveURL('/');
  await expect(page.getByText('No sessions yet')).toBeVisible();
});

test('a first prompt that is refused leaves no session behind', async ({ page, api, browserErrors }) => {
  browserErrors.allow(/status of 422/);
  await page.route('**/prompts', (route) => route.continue({ postData: { text: '' } }));
  await composer(page).fill('Emptied on the way');
  await composer(page).press('Enter');
  await expect(page.getByRole('alert')).toContainText('The message is empty.');
  await expect(composer(page)).toHaveValue('Emptied on the way');
  await expect(page.getByText('No sessions yet')).toBeVisible();
  expect(await api.call('GET', '/api/sessions')).toMatchObject({ sessions: [] });
});

test('a menu works by keyboard alone', async ({ page, api }) => {
  await api.createSession({ title: 'Keys' });
  await link(page, 'Keys').focus();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('menuitem', { name: 'Rename' })).toBeFocused();
  await page.keyboard.press('ArrowUp');
  await expect(page.getByRole('menuitem', { name: 'Delete' })).toBeFocused();
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expect(button(sidebar(page), 'Session options')).toBeFocused();
});

test('marks and the tab title tell of sessions that are not open', async ({ page, api, model }) => {
  const gate = new Gate();
  model.reply({ text: ['Busy', gate] });
  await api.prompt(await api.createSession({ title: 'Slow' }), 'Work');
  await expect(sidebar(page).getByRole('img', { name: 'Running' })).toBeVisible();
  gate.release();
  await expect(page).toHaveTitle('✓ Turn ended · Switchback');
  await link(page, 'Slow').click();
  await expect(page).toHaveTitle('Slow · Switchback');

  model.reply({ calls: [['do_a_survey', { mode: 'inline', questions: [{ id: 'name', question: 'Which name?' }] }]] });
  await api.prompt(await api.createSession({ title: 'Curious' }), 'Ask me');
  await expect(sidebar(page).getByRole('img', { name: 'Needs you' })).toBeVisible();
  await expect(page).toHaveTitle('● Needs you · Slow · Switchback');
});

test('a row says how long ago its session was active', async ({ page, api }) => {
  await api.createSession({ title: 'Aging' });
  await page.clock.install();
  await page.reload();
  const age = page.locator('.session-age');
  await expect(age).toHaveText('now');
  for (const [hours, expected] of [[0.51, /^3\dm$/], [3, '3h'], [48, '2d'], [24 * 70, '2mo'], [24 * 365, '1y']] as const) {
    await page.clock.setSystemTime((await page.evaluate(() => Date.now())) + hours * 3_600_000);
    await page.clock.fastForward('01:00');
    await expect(age).toHaveText(expected);
  }
});

test('a conversation is one row, which opens the version that was last used', async ({ page, api }) => {
  const first = await api.createSession({ title: 'Trunk' });
  await api.runTurn(first, 'One');
  const { id } = await api.call<{ id: string }>('POST', `/api/sessions/${first}/forks`, { before_turn: 2 });
  const row = sidebar(page).getByRole('link', { name: /^Trunk/ });
  await expect(row).toHaveAttribute('href', `s/${id}`);

  await row.click();
  await api.runTurn(first, 'Two');
  await expect(row).toHaveAttribute('href', `s/${first}`);
  await expect(row).toHaveAttribute('aria-current', 'page');

  await api.call('PATCH', `/api/sessions/${id}`, { title: 'Trunk, renamed' });
  await expect(row).toHaveText('Trunk, renamed');
  await api.call('PATCH', `/api/sessions/${id}`, { archived: true });
  await expect(row).toHaveCount(0);
});

test('older sessions load a page at a time, and only rows near the view are drawn', async ({ page, api, model }) => {
  await api.createSession({ title: 'Oldest' });
  let total = 1;
  while (total < 150 || !(await api.call<{ next_cursor: string | null }>('GET', '/api/sessions')).next_cursor) {
    await Promise.all(Array.from({ length: 20 }, () => api.createSession()));
    total += 20;
  }
  await api.createSession({ title: 'Newest' });
  await page.reload();
  await expect(link(page, 'Newest')).toBeVisible();
  await expect(link(page, 'Oldest')).toBeHidden();

  const list = page.locator('.sidebar-list');
  const more = button(page, 'Show older sessions');
  await expect(async () => {
    if (await more.isVisible()) await more.click();
    await list.evaluate((element) => element.scrollTo(0, element.scrollHeight));
    await expect(link(page, 'Oldest')).toBeInViewport({ timeout: 500 });
  }).toPass();
  await expect(more).toBeHidden();
  await expect(link(page, 'Newest')).not.toBeAttached();
  const pitch = ((await page.locator('.session-row').first().boundingBox())?.height ?? 0) + 1;
  const height = (await page.locator('.session-list').first().boundingBox())?.height ?? 0;
  expect(Math.round(height / pitch)).toBe(total + 1);

  // A new provider makes the page load its first page of sessions again.
  await api.call('POST', '/api/providers', { name: 'Lab', preset: 'compatible', base_url: model.url, models: [{ id: 'second' }] });
  await button(page, 'Model: mock').click();
  await expect(page.getByRole('menuitemradio', { name: 'second' })).toBeVisible();
  await expect(link(page, 'Oldest')).toBeInViewport();
  await expect(more).toBeHidden();

  await list.evaluate((element) => element.scrollTo(0, 0));
  await expect(link(page, 'Newest')).toBeInViewport();
});

test('a workspace is picked from folders, used, and removed once it is empty', async ({
  page,
  root,
  model,
  send,
  workspace,
  browserErrors,
}) => {
  browserErrors.allow(/status of 4\d\d/);
  mkdirSync(path.join(root, 'home', 'code', 'other'), { recursive: true });
  await button(sidebar(page), 'Add workspace').click();
  await button(page, 'code').click();
  await expect(button(page, 'other')).toBeVisible();
  await expectAccessible(page);
  await saveScreenshots(page, 'folder-picker');

  await page.getByLabel('Folder on the server').fill(path.join(root, 'missing'));
  await button(page, 'Add this folder').click();
  await expect(page.getByRole('dialog').getByRole('alert')).toBeVisible();
  await button(page, 'other').click();
  await button(page, 'Add this folder').click();
  await expect(button(page, 'Workspace: other')).toBeVisible();

  model.reply({ calls: [['write', { path: 'here.txt', content: 'x' }]] }, { text: 'Written.' });
  await send('Write a file');
  await expect(turn(page, 1)).toContainText('Written.');
  expect(workspace.exists('../home/code/other/here.txt')).toBe(true);

  const remove = async () => {
    await button(page, 'other').hover();
    await button(page, 'Options for workspace other').click();
    await page.getByRole('menuitem', { name: 'Remove workspace' }).click();
  };
  await remove();
  await expect(page.getByRole('alert')).toContainText('still has sessions');
  await button(page.getByRole('main'), 'Session options').click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await button(page, 'Delete').click();
  await expect(page).toHaveURL('/');
  await remove();
  await expect(button(page, 'Workspace: project')).toBeVisible();
});

test('the sidebar can be put away, and stays so', async ({ page }) => {
  await button(page, 'Hide sidebar').click();
  await expect(button(page, 'Show sidebar')).toBeFocused();
  await page.reload();
  await expect(composer(page)).toBeVisible();
  await expect(sidebar(page)).toBeHidden();
  await button(page, 'Show sidebar').click();
  await expect(sidebar(page)).toBeVisible();
});

test('on a phone it is a drawer that closes on a choice', { tag: '@phone' }, async ({ page, api, model }) => {
  await api.runTurn(await api.createSession({ title: 'On the go' }), 'mock:long kb=1');
  await api.createSession({ title: 'A session whose title is too long for the drawer' });
  model.reply({ calls: [['do_a_survey', { mode: 'compact', questions: [{ id: 'name', question: 'Which name?' }] }]] });
  await api.runTurn(await api.createSession({ title: 'Curious' }), 'Ask me');
  await expect(sidebar(page)).toBeHidden();
  await expect(page.getByRole('main').getByRole('img', { name: 'Needs you' })).toBeVisible();
  await saveScreenshots(page, 'drawer-closed');
  await button(page, 'Show sidebar').tap();
  await expectAccessible(page);
  await saveScreenshots(page, 'drawer', () => button(page, /^(Show sidebar|显示侧边栏)$/).dispatchEvent('click'));
  await link(page, 'On the go').tap();
  await expect(sidebar(page)).toBeHidden();
  await expect(turn(page, 1).getByRole('table').first()).toBeVisible();
  expect(await page.locator('.transcript').evaluate((view) => view.scrollWidth - view.clientWidth)).toBe(0);
});

test('a deleted session comes back from its export', async ({ page, api, browserErrors }) => {
  const session = await api.createSession({ title: 'Kept' });
  await api.runTurn(session, 'Remember this');
  const [download] = await Promise.all([page.waitForEvent('download'), choose(page, 'Kept', 'Export for import')]);
  const file = await download.path();
  await api.call('DELETE', `/api/sessions/${session}`);
  await expect(link(page, 'Kept')).toBeHidden();

  const pick = async () => {
    await button(page, 'project').hover();
    await button(page, 'Options for workspace project').click();
    const [picker] = await Promise.all([page.waitForEvent('filechooser'), page.getByRole('menuitem', { name: 'Import' }).click()]);
    return picker;
  };
  browserErrors.allow(/status of 422/);
  await (await pick()).setFiles({ name: 'broken.jsonl', mimeType: 'text/plain', buffer: Buffer.from('{"export"') });
  await expect(page.getByRole('alert')).toContainText(/line 1/i);
  await saveScreenshots(page, 'import');
  await (await pick()).setFiles(file);

  await expect(turn(page, 1)).toContainText('Remember this');
  await expect(link(page, 'Kept')).toBeVisible();
});
