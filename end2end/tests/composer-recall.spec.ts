// History, @ references and / commands.
import type { Page } from '@playwright/test';
import { expect, expectAccessible, saveScreenshots, test } from '../support/fixtures.ts';
import { composer, getSessionId } from '../support/page.ts';

test.use({ files: { 'src/parser/lexer.rs': 'fn lex() {}', 'src/main.rs': 'fn main() {}', 'my notes.md': 'Buy milk.' } });

async function press(page: Page, key: string, expected: string) {
  await page.keyboard.press(key);
  await expect(composer(page)).toHaveValue(expected);
}

test('arrows walk sent prompts from the first and last line, and never lose the draft', async ({ page, api }) => {
  const id = await api.createSession();
  for (const prompt of ['oldest', 'two\nlines', 'newest']) await api.runTurn(id, prompt);
  await page.goto(`/s/${id}`);
  await composer(page).fill('my draft');
  await press(page, 'ArrowUp', 'newest');
  await press(page, 'ArrowUp', 'two\nlines');
  await press(page, 'ArrowUp', 'two\nlines');
  await press(page, 'ArrowUp', 'oldest');
  await press(page, 'ArrowUp', 'oldest');
  await press(page, 'ArrowDown', 'two\nlines');
  await press(page, 'ArrowDown', 'newest');
  await press(page, 'ArrowDown', 'my draft');
  await press(page, 'ArrowUp', 'newest');
  await press(page, 'Escape', 'my draft');

  await press(page, 'ArrowUp', 'newest');
  await press(page, '!', 'newest!');
  await page.getByRole('button', { name: 'Get draft back' }).click();
  await expect(composer(page)).toHaveValue('my draft');

  // A key that the browser handles moves the caret, and one that starts a walk does not.
  for (const draft of ['a long line that wraps '.repeat(8), 'see @src/main.rs now']) {
    await composer(page).fill(draft);
    await press(page, 'ArrowUp', draft);
    expect(await composer(page).evaluate((box: HTMLTextAreaElement) => box.selectionStart)).toBeLessThan(draft.length);
  }
});

test('search covers unloaded turns and other sessions, and Enter only fills', async ({ page, api, model }) => {
  await api.runTurn(await api.createSession(), '修复 Parser 的错误');
  const id = await api.createSession();
  await api.runTurn(id, 'Rewrite the PARSER');
  for (let step = 1; step <= 11; step++) await api.runTurn(id, `Step ${step}`);
  await page.goto(`/s/${id}`);
  await expect(composer(page)).toBeFocused();
  await page.keyboard.press('Alt+r');
  await expect(page.getByRole('option')).toHaveCount(12);
  await expectAccessible(page);
  await saveScreenshots(page, 'composer-history');
  await page.keyboard.type('parser\n');
  await expect(composer(page)).toHaveValue('Rewrite the PARSER');
  await expect(composer(page)).toBeFocused();

  await page.keyboard.press('Control+r');
  await page.getByRole('combobox').fill('错误');
  await expect(page.getByText('No prompt matches.')).toBeVisible();
  await page.getByRole('radio', { name: 'All sessions' }).check();
  await page.getByRole('option', { name: '修复 Parser 的错误' }).click();
  await expect(composer(page)).toHaveValue('修复 Parser 的错误');
  expect(model.requests).toHaveLength(13);
});

test('@ finds files, marks them in the box, and their content reaches the model', async ({ page, model }) => {
  await composer(page).pressSequentially('😀 Mail me@src');
  await expect(page.getByRole('listbox')).toHaveCount(0);
  await page.keyboard.type(' about @plex\n');
  await expect(composer(page)).toHaveValue('😀 Mail me@src about @src/parser/lexer.rs ');
  await page.keyboard.type('and @');
  await expect(page.getByRole('option', { name: 'main.rs' })).toBeVisible();
  await expectAccessible(page);
  await saveScreenshots(page, 'composer-references');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('listbox')).toHaveCount(0);
  await page.keyboard.type('notes');
  await page.getByRole('option', { name: 'my notes.md' }).click();
  await expect(composer(page)).toHaveValue('😀 Mail me@src about @src/parser/lexer.rs and @"my notes.md" ');
  await expect(page.locator('.composer .reference')).toHaveCount(2);

  // A path that is typed out needs no completing, so Enter sends.
  await page.keyboard.type('@src/main.rs\n');
  await expect(page.getByText('Hello from the mock model.')).toBeVisible();
  for (const content of ['fn lex() {}', 'Buy milk.', 'fn main() {}']) expect(model.requests[0]?.text).toContain(content);
});

test('/ lists commands and runs them, and any other slash is a prompt', async ({ page, model, api, send }) => {
  await send('/etc/hosts is wrong');
  await expect(page.getByText('Hello from the mock model.')).toBeVisible();
  const id = getSessionId(page);
  await composer(page).fill('/');
  await expect(page.getByRole('option')).toContainText(['/plan', '/model', '/compact', '/optimize', '/history', '/undo-restore', '/new', '/settings']);
  await saveScreenshots(page, 'composer-commands');
  await page.keyboard.press('ArrowDown');
  await press(page, 'Enter', '');
  await expect(page.getByRole('menuitemradio', { name: 'mock' })).toBeFocused();
  await page.keyboard.press('Escape');

  await composer(page).fill('/pl');
  await press(page, 'Tab', '/plan ');
  await page.keyboard.type('the move\n');
  await expect(composer(page)).toHaveValue('the move');
  await expect(page.getByRole('button', { name: 'Plan mode' })).toHaveAttribute('aria-pressed', 'true');
  await send('/plan');
  await expect(page.getByRole('button', { name: 'Plan mode' })).toHaveAttribute('aria-pressed', 'false');

  model.auxiliary.reply({ when: /<draft>/, text: 'Make the parser faster.' });
  await composer(page).fill('/optimize faster');
  await press(page, 'Enter', 'Make the parser faster.');
  await send('/comp');
  await expect.poll(() => api.listTurns(id)).toMatchObject([{ prompt: '/etc/hosts is wrong' }, { prompt: '/compact', status: 'completed' }]);
  await send('/new');
  await expect(page).toHaveURL(/\/$/);
  await composer(page).fill('/history');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('option', { name: '/etc/hosts is wrong' })).toBeVisible();
});

test('/undo-restore and the + menu bring back what a restore took away', async ({ page, model, api, workspace, send }) => {
  const id = await api.createSession();
  model.reply({ calls: [['write', { path: 'new.txt', content: 'written' }]] }, 'Done.');
  await api.runTurn(id, 'Write it');
  const fork = await api.call<{ id: string }>('POST', `/api/sessions/${id}/forks`, { before_turn: 1, restore_files: true });
  expect(workspace.exists('new.txt')).toBe(false);
  await page.goto(`/s/${fork.id}`);
  await page.getByRole('button', { name: 'Attach and more' }).click();
  await page.getByRole('menuitem', { name: 'Undo the latest restore' }).click();
  await page.getByRole('dialog', { name: 'Undo restore' }).getByRole('button', { name: 'Cancel' }).click();
  await send('/undo-restore');
  await page.getByRole('dialog').getByRole('button', { name: /^Undo/ }).click();
  await expect.poll(() => workspace.exists('new.txt')).toBe(true);
});

test('each feature has a switch', async ({ page, send }) => {
  await send('first');
  await expect(page.getByText('Hello from the mock model.')).toBeVisible();
  await send('/settings');
  for (const name of ['Prompt history', 'File references', 'Commands', 'Optimize']) {
    await page.getByRole('switch', { name, exact: true }).uncheck();
  }
  await saveScreenshots(page, 'composer-settings');
  await page.keyboard.press('Escape');
  const lookups: string[] = [];
  page.on('request', (request) => /\/files\?|\/prompts\?/.test(request.url()) && lookups.push(request.url()));

  await composer(page).press('ArrowUp');
  await page.keyboard.press('Alt+r');
  await composer(page).fill('@main');
  await expect(page.locator('.composer .reference')).toHaveCount(0);
  await expect(page.getByRole('button', { name: 'Optimize', exact: true })).toHaveCount(0);
  await send('/new');
  await expect(page.locator('[data-turn="2"]')).toContainText('/new');
  expect(lookups).toEqual([]);
});

test('references and history are within reach of a thumb @phone', async ({ page, api }) => {
  await api.runTurn(await api.createSession(), 'An earlier prompt');
  const open = async (name: string) => {
    await page.getByRole('button', { name: 'Attach and more' }).tap();
    await page.getByRole('menuitem', { name }).tap();
  };
  await open('Prompt history');
  await page.getByRole('option', { name: 'An earlier prompt' }).tap();
  await open('Reference a file');
  await page.getByRole('option', { name: 'main.rs' }).tap();
  await expect(composer(page)).toHaveValue('An earlier prompt @src/main.rs ');
});
