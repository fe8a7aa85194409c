import type { Page } from '@playwright/test';
import { expect, expectAccessible, saveScreenshots, test } from '../support/fixtures.ts';
import { button, composer, turn } from '../support/page.ts';

const action = (page: Page, number: number, name: string) => button(turn(page, number), name);
const title = (page: Page) => page.getByRole('heading', { level: 1 });

async function pickFromMenu(page: Page, number: number, name: RegExp): Promise<void> {
  await action(page, number, 'More actions').click();
  await page.getByRole('menuitem', { name }).click();
}

test.use({ startAt: null });

test.beforeEach(async ({ page, model, api }) => {
  const session = await api.createSession({ title: 'Parser' });
  for (const word of ['one', 'two']) {
    model.reply({ text: `Reply **${word}**.` });
    await api.runTurn(session, `Prompt ${word}`);
  }
  await page.goto(`/s/${session}`);
});

for (const tag of ['', ' @phone']) {
  test(`edit and rerun makes a version, and the switcher moves between them${tag}`, async ({ page, model, send }) => {
    await action(page, 2, 'Edit').click();
    await expect(title(page)).toHaveText('Parser (1)');
    await expect(composer(page)).toHaveValue('Prompt two');
    await expect(page.getByRole('article')).toHaveCount(1);

    model.reply({ text: 'A better reply.' });
    await send('Prompt two, but better');
    await expect(turn(page, 2).getByRole('group', { name: 'Versions of this turn' })).toHaveText('2/2');
    expect(model.requests[2]?.text).not.toContain('Reply **two**');
    await expect(turn(page, 1).getByRole('group', { name: 'Versions of this turn' })).toHaveCount(0);

    await action(page, 2, 'Previous version').click();
    await expect(title(page)).toHaveText('Parser');
    await expect(turn(page, 2)).toContainText('Reply two.');
    await expect(turn(page, 2)).toContainText('1/2');
  });
}

test('a new version leads back to the original until it has a turn of its own @phone', async ({ page, send }) => {
  const back = page.getByRole('button', { name: 'Back to the original' });
  await action(page, 2, 'Edit').tap();
  await expect(back).toBeVisible();
  await saveScreenshots(page, 'new-version');
  await back.tap();
  await expect(title(page)).toHaveText('Parser');

  await pickFromMenu(page, 1, /^Branch/);
  await expect(back).toBeVisible();
  await send('Another way');
  await expect(back).toHaveCount(0);
});

test('the first turn reruns like any other, and a branch keeps its turn', async ({ page, model }) => {
  model.reply({ text: 'Once more.' });
  await action(page, 1, 'Rerun').dblclick();
  await expect(turn(page, 1)).toContainText('Once more.');
  await expect(turn(page, 1)).toContainText('2/2');
  await page.getByRole('link', { name: 'from “Parser”, at turn 1' }).click();

  await pickFromMenu(page, 1, /^Branch/);
  await expect(title(page)).toHaveText('Parser (2)');
  await expect(page.getByRole('article')).toHaveText([/Reply one/]);
  await expect(composer(page)).toHaveValue('');
});

test('a turn reruns with another model, and a failed one offers Retry', async ({ page, model, api }) => {
  await api.call('POST', '/api/providers', { name: 'Second', preset: 'compatible', base_url: model.url, models: [{ id: 'other-model' }] });
  model.reply({ error: { status: 402, message: 'No credit' } }, { text: 'Paid up.' });
  await pickFromMenu(page, 2, /^Try another model/);
  const dialog = page.getByRole('dialog', { name: 'Rerun this turn' });
  await dialog.getByRole('button', { name: /^Model:/ }).click();
  await page.getByRole('menuitemradio', { name: 'other-model' }).click();
  await dialog.getByRole('button', { name: 'Rerun' }).click();

  await action(page, 2, 'Retry').click();
  await expect(turn(page, 2)).toContainText('Paid up.');
  await expect(turn(page, 2)).toContainText('3/3');
  await expect(page.getByRole('button', { name: 'Model: other-model' })).toBeVisible();
});

test('the tree draws the family, and two versions stand side by side', async ({ page, model, send }) => {
  model.reply({ text: 'Second take:\n\n```rust\nfn parse() {}\n```' }, { text: 'Reply three.' }, { text: 'From the top.' });
  await action(page, 2, 'Rerun').click();
  await expect(turn(page, 2)).toContainText('2/2');
  await send('Prompt three');
  await expect(turn(page, 3)).toContainText('Reply three.');
  await action(page, 1, 'Rerun').click();
  await expect(turn(page, 1)).toContainText('From the top.');
  await page.getByRole('link', { name: /^from “Parser \(1\)”/ }).click();

  await button(page.getByRole('main'), '3 versions').click();
  const tree = page.getByRole('dialog', { name: 'Versions', exact: true });
  await expect(tree.getByRole('listitem')).toHaveText([/^Parser2 turns/, /^Parser \(1\)from turn 2 · 3 turns/, /^Parser \(2\)from turn 1/]);
  await expectAccessible(page);
  await saveScreenshots(page, 'tree');

  await tree.getByRole('button', { name: 'Compare with Parser', exact: true }).click();
  const sides = page.getByRole('dialog', { name: 'Compare versions' }).getByRole('region');
  await expect(sides).toHaveText([/Second take.*Reply three/s, /Reply two/]);
  await expect(sides.first()).not.toContainText('Reply one');
  await expectAccessible(page);
  await saveScreenshots(page, 'compare');
  await page.keyboard.press('Escape');

  await tree.getByRole('button', { name: /^Parser \(2\)/ }).click();
  await expect(title(page)).toHaveText('Parser (2)');
});

for (const tag of ['', ' @phone']) {
  test(`a prompt restores its version's files, and asks if that conflicts${tag}`, async ({ page, model, send, workspace }) => {
    const write = (content: string) => model.reply({ calls: [['bash', { command: `echo ${content} > parser.rs` }]] }, { text: `Wrote ${content}.` });
    const notice = page.getByText("The files on disk are another version's. Your next prompt restores 1 file first.");
    write('first');
    await send('Write it');
    await expect(turn(page, 3)).toContainText('Wrote first.');
    write('second');
    await action(page, 3, 'Rerun').click();
    await button(page.getByRole('dialog'), 'Rerun').click();
    await expect(turn(page, 3)).toContainText('Wrote second.');

    await action(page, 3, 'Previous version').click();
    await expect(notice).toBeVisible();
    expect(workspace.read('parser.rs')).toBe('second\n');
    await saveScreenshots(page, `other-files${tag && '-phone'}`);
    model.reply({ text: 'On my own files.' });
    await send('Go on');
    await expect(turn(page, 4)).toContainText('On my own files.');
    await expect(button(page, 'Undo restore')).toBeVisible();
    await expect(notice).toHaveCount(0);
    expect(workspace.read('parser.rs')).toBe('first\n');

    workspace.write('parser.rs', 'mine\n');
    await action(page, 3, 'Next version').click();
    await expect(notice).toBeVisible();
    await send('And here');
    const question = page.getByRole('region', { name: "Restore this version's files first?" });
    await expect(question).toContainText('parser.rs');
    await expectAccessible(page);
    await saveScreenshots(page, `file-switch${tag && '-phone'}`);
    model.reply({ text: 'Restored.' });
    await button(question, 'Restore its files').click();
    await expect(turn(page, 4)).toContainText('Restored.');
    expect(workspace.read('parser.rs')).toBe('second\n');
  });
}

test('the switcher stays at its turn', async ({ page, model, send }) => {
  model.reply({ text: 'Line\n\n'.repeat(80) }, { text: 'Once more.' });
  await send('A long one');
  await expect(action(page, 3, 'Rerun')).toBeVisible();
  await action(page, 1, 'Rerun').click();
  await action(page, 1, 'Previous version').click();
  await expect(turn(page, 1)).toContainText('Reply one.');
  await expect(action(page, 1, 'Next version')).toBeInViewport();
});
