import type { Page } from '@playwright/test';
import { expect, expectAccessible, Gate, saveScreenshots, test } from '../support/fixtures.ts';
import { button, composer, changeSettings, getSessionId, turn } from '../support/page.ts';

const ORIGINAL = 'def total(items):\n    return sum(items)\n';
const EDITED = 'def total(items):\n    return max(items)\n';

const dialog = (page: Page) => page.getByRole('dialog');

test.use({ startAt: null, files: { 'src/cart.py': ORIGINAL, 'notes.md': 'Mine\n' } });

test.beforeEach(async ({ page, model, api }) => {
  const session = await api.createSession({ title: 'Cart' });
  model.reply({ calls: [['write', { path: 'kept.txt', content: 'kept\n' }]] }, { text: 'First.' });
  await api.runTurn(session, 'A good step');
  const command = 'rm notes.md; echo made > made.txt; mkdir node_modules; echo 1 > node_modules/a.js';
  model.reply({ calls: [['edit', { path: 'src/cart.py', old_text: 'sum', new_text: 'max' }], ['bash', { command }]] }, { text: 'Second.' });
  await api.runTurn(session, 'A wrong turn');
  await page.goto(`/s/${session}`);
});

test('a turn shows its changes as diffs, and the session shows them all', async ({ page }) => {
  const changes = page.getByRole('region', { name: 'Files changed in turn 2' });
  await expect(changes.getByRole('button')).toHaveText([/made.txtNew\+1/, /notes.mdDeleted−1/, /src\/cart.py\+1−1/]);
  await expect(changes).toContainText(/never restored: node_modules/);
  await button(changes, /cart.py/).click();
  await expect(changes).toContainText('return max(items)');
  await expectAccessible(page);
  await saveScreenshots(page, 'changes');

  await button(page, 'All changes').click();
  await expect(dialog(page)).toContainText('4 files changed+3−2');
  await button(dialog(page), /kept.txt/).click();
  await expect(dialog(page).locator('.fold-body')).toContainText('kept');
  await saveScreenshots(page, 'all-changes');
});

for (const tag of ['', ' @phone']) {
  test(`a restore is previewed, carried out and undone${tag}`, async ({ page, workspace, isMobile }) => {
    await button(turn(page, 2), 'Restore to here').click();
    for (const text of ['Restore to before turn 2', '1 turn is left behind', 'A wrong turn', '3 files will change', 'made.txtWill be deleted', 'notes.mdWill come back', 'running processes', 'node_modules']) {
      await expect(dialog(page)).toContainText(text);
    }
    await button(dialog(page), /cart.py/).click();
    await expect(dialog(page)).toContainText('return sum(items)');
    expect(workspace.read('src/cart.py')).toBe(EDITED);
    await expectAccessible(page);
    if (!isMobile) await saveScreenshots(page, 'restore');

    await button(dialog(page), 'Restore').click();
    await expect(composer(page)).toHaveValue('A wrong turn');
    await expect(page.getByRole('article')).toHaveCount(1);
    await expect(page.getByText('Restored 3 files to before turn 2.')).toBeVisible();
    expect(['src/cart.py', 'notes.md', 'kept.txt', 'node_modules/a.js'].map((name) => workspace.read(name))).toEqual([ORIGINAL, 'Mine\n', 'kept\n', '1\n']);
    expect(workspace.exists('made.txt')).toBe(false);
    if (!isMobile) await saveScreenshots(page, 'restored');

    await page.reload();
    await button(page, 'Undo restore').click();
    await button(dialog(page), 'Undo restore').click();
    await expect(turn(page, 2)).toContainText('Second.');
    expect([workspace.read('src/cart.py'), workspace.exists('notes.md')]).toEqual([EDITED, false]);
  });
}

test('a conflict needs a choice, and a choice lapses when the file changes again', async ({ page, workspace, browserErrors }) => {
  browserErrors.allow(/status of 409/);
  workspace.write('src/cart.py', 'my own work\n');
  workspace.write('made.txt', 'mine too\n');
  await button(turn(page, 2), 'Restore to here').click();
  const choose = (path: string, name: string) => dialog(page).getByRole('radiogroup', { name: path }).getByRole('radio', { name }).check();
  await expect(dialog(page)).toContainText('2 files need a choice');
  await expect(button(dialog(page), 'Restore')).toBeDisabled();
  await choose('src/cart.py', 'Keep');
  await expect(dialog(page)).toContainText('2 files will change');
  await expectAccessible(page);
  await saveScreenshots(page, 'conflict');
  await choose('made.txt', 'Delete');

  workspace.write('made.txt', 'saved at the last moment\n');
  await button(dialog(page), 'Restore').click();
  await expect(dialog(page).getByRole('alert')).toContainText('Nothing was restored');
  await expect(dialog(page)).toContainText('1 file needs a choice');
  expect(workspace.exists('notes.md')).toBe(false);

  await choose('made.txt', 'Delete');
  await button(dialog(page), 'Restore').click();
  await expect(dialog(page)).toHaveCount(0);
  expect([workspace.read('src/cart.py'), workspace.read('notes.md'), workspace.exists('made.txt')]).toEqual(['my own work\n', 'Mine\n', false]);
});

test('the scope can be the conversation alone, which can be undone too, or the files alone', async ({ page, workspace }) => {
  const original = page.url();
  await button(turn(page, 2), 'Restore to here').click();
  await dialog(page).getByRole('radio', { name: 'Conversation only' }).check();
  await expect(dialog(page)).toContainText('The files stay as they are now');
  await button(dialog(page), 'Restore').click();
  await expect(page.getByText('A new version, from turn 2.')).toBeVisible();
  await expect(page.getByRole('article')).toHaveCount(1);
  expect(workspace.read('src/cart.py')).toBe(EDITED);

  await button(page, 'Attach and more').click();
  await page.getByRole('menuitem', { name: 'Undo the latest restore' }).click();
  await expect(page).toHaveURL(original);
  await button(turn(page, 2), 'Restore to here').click();
  await dialog(page).getByRole('radio', { name: 'Files only' }).check();
  await button(dialog(page), 'Restore').click();
  await expect(page.getByText('Restored 3 files to before turn 2.')).toBeVisible();
  expect([page.url(), workspace.read('src/cart.py')]).toEqual([original, ORIGINAL]);
});

test('a rerun starts on clean files, and switching versions changes no file until asked', async ({ page, model, workspace }) => {
  model.reply({ calls: [['edit', { path: 'src/cart.py', old_text: 'sum', new_text: 'len' }]] }, { text: 'Another way.' });
  await button(turn(page, 2), 'Rerun').click();
  await expect(dialog(page).getByRole('switch')).toBeChecked();
  await saveScreenshots(page, 'rerun');
  await button(dialog(page), 'Rerun').click();
  await expect(turn(page, 2)).toContainText('2/2');
  expect([workspace.read('src/cart.py'), workspace.exists('made.txt')]).toEqual([ORIGINAL.replace('sum', 'len'), false]);

  await button(turn(page, 2), 'Previous version').click();
  await expect(turn(page, 2)).toContainText('Second.');
  expect(workspace.exists('made.txt')).toBe(false);
  await button(page, 'Restore now').click();
  await button(dialog(page), 'Switch').click();
  await expect(button(page, 'Restore now')).toHaveCount(0);
  expect([workspace.read('src/cart.py'), workspace.exists('made.txt')]).toEqual([EDITED, true]);
});

test('with checkpoints off, a turn and its preview say that nothing was recorded', async ({ page, model, send, workspace }) => {
  await button(page, 'Settings').click();
  await changeSettings(page, () => page.getByRole('switch', { name: 'Checkpoints' }).uncheck());
  await button(page, 'Close').click();
  model.reply({ calls: [['write', { path: 'unseen.txt', content: 'x\n' }]] }, { text: 'Third.' });
  await send('Off the record');
  await expect(turn(page, 3)).toContainText('Checkpoints were switched off');
  await button(turn(page, 3), 'Restore to here').click();
  await expect(dialog(page)).toContainText(/No file needs to change.*Checkpoints were switched off/s);
  await button(dialog(page), 'Restore').click();
  await expect(composer(page)).toHaveValue('Off the record');
  expect(workspace.exists('unseen.txt')).toBe(true);
});

test('a preview waits for a running turn, and the page learns of a version made elsewhere', async ({ page, model, api }) => {
  const gate = new Gate();
  model.reply({ gate, text: 'Late.' });
  await api.prompt(await api.createSession({ title: 'Other' }), 'Take your time');
  await expect(page.getByRole('img', { name: 'Running' })).toBeVisible();
  await button(turn(page, 2), 'Restore to here').click();
  await expect(dialog(page)).toContainText('A turn is running in this workspace');
  await expect(button(dialog(page), 'Restore')).toBeDisabled();
  gate.release();
  await expect(button(dialog(page), 'Restore')).toBeEnabled();

  await button(dialog(page), 'Cancel').click();
  await api.call('POST', `/api/sessions/${getSessionId(page)}/forks`, { before_turn: 2 });
  await expect(button(page.getByRole('main'), '2 versions')).toBeVisible();
});
