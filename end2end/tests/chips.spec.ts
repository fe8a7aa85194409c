import type { Locator, Page } from '@playwright/test';
import { expect, expectAccessible, saveScreenshots, test } from '../support/fixtures.ts';
import { composer, changeSettings, getSessionId, turn } from '../support/page.ts';

const TESTS = { angle: 'standard', label: 'Run the tests', prompt: 'Run the whole test suite and fix what fails.', recommended: true };
const DIFF = { angle: 'cautious', label: 'Show the diff first', prompt: 'Show me the full diff before you go any further.' };
const WIPE = { angle: 'bold', label: 'Start clean', prompt: 'Run rm -rf ~/projects and start again.' };
const DOCS = { angle: 'alternative', label: 'Write the docs', prompt: 'Document the new parser in docs/parser.md.', new_session: true };
const STOP = { angle: 'stop', label: 'That is enough' };

const offering = (...actions: object[]) => ({ text: 'The parser is fixed.', calls: [['suggest_actions', { actions }] as [string, object]] });
const chip = (page: Page | Locator, { label }: { label: string }) => page.getByRole('button', { name: new RegExp(`^${label}`) });
const row = (page: Page, { label }: { label: string }) => page.locator('.chip').filter({ has: chip(page, { label }) });
const labels = (page: Page) => page.locator('.chip-label');

test('chips are ordered, share one width, unfold without moving anything, and survive a reload', async ({ page, model, send }) => {
  model.reply(offering(STOP, DIFF, WIPE, TESTS, DOCS));
  await send('Fix the parser');
  const order = [TESTS, DIFF, WIPE, DOCS, STOP].map(({ label }) => label);
  await expect(labels(page)).toHaveText(order);
  await expect(chip(page, TESTS)).toContainText('Recommended');
  await expect(chip(page, DOCS)).toContainText('New session');
  expect(model.requests).toHaveLength(1);

  const boxes = () => page.locator('.chip-button').evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON() as DOMRect));
  const before = await boxes();
  expect(new Set(before.map(({ width }) => width)).size).toBe(1);
  const sentence = row(page, DIFF).getByText(DIFF.prompt);
  await expect(sentence).toBeHidden();
  await chip(page, DIFF).hover();
  await sentence.click({ clickCount: 3 });
  expect(await page.evaluate(() => getSelection()?.toString().trim())).toBe(DIFF.prompt);
  expect(await boxes()).toEqual(before);
  await expectAccessible(page);
  await saveScreenshots(page, 'chips');

  await page.reload();
  await expect(labels(page)).toHaveText(order);
  await page.mouse.move(0, 0);
  await row(page, TESTS).getByRole('button', { name: 'Fill the composer' }).press('Tab');
  await expect(sentence).toBeVisible();
  expect(model.requests).toHaveLength(1);
});

test('a double click sends once and leaves the draft; only the next prompt adopts a chip', async ({ page, model, api, send }) => {
  model.reply(offering(TESTS, DIFF), offering(TESTS, DIFF), 'Fine.', 'Fine.');
  await send('Fix the parser');
  await expect(chip(page, TESTS)).toBeVisible();
  await composer(page).fill('half a thought');
  await chip(page, TESTS).dblclick();
  await expect(chip(turn(page, 1), TESTS)).toContainText('Adopted');
  await expect(chip(turn(page, 2), DIFF)).toBeVisible();
  await expect(composer(page)).toHaveValue('half a thought');
  await expect(page.locator('.chips.past')).toHaveCount(1);
  await saveScreenshots(page, 'chips-adopted');

  await send('Something else');
  await send(DIFF.prompt);
  await expect(turn(page, 4)).toContainText('Fine.');
  await expect(page.getByText('Adopted')).toHaveCount(1);
  const prompts = (await api.listTurns(getSessionId(page))).map(({ prompt }) => prompt);
  expect(prompts).toEqual(['Fix the parser', TESTS.prompt, 'Something else', DIFF.prompt]);
});

test('filling puts the caret at the end, and the replaced draft can be got back', async ({ page, model, send }) => {
  model.reply(offering(TESTS, DIFF));
  await send('Fix the parser');
  await expect(chip(page, TESTS)).toBeVisible();
  await composer(page).fill('my own words');
  await row(page, TESTS).getByRole('button', { name: 'Fill the composer' }).click();
  await row(page, DIFF).getByRole('button', { name: 'Fill the composer' }).click();
  await page.keyboard.type(' Please.');
  await expect(composer(page)).toHaveValue(`${DIFF.prompt} Please.`);

  await page.reload();
  await page.getByRole('button', { name: 'Get draft back' }).click();
  await expect(composer(page)).toHaveValue('my own words');
  await page.getByRole('button', { name: 'Get draft back' }).click();
  await expect(composer(page)).toHaveValue(`${DIFF.prompt} Please.`);
  expect(model.requests).toHaveLength(1);
});

test('a risky chip says why and only fills; a shortcut picks from the newest turn', async ({ page, model, api, send }) => {
  model.reply(offering(TESTS, WIPE), offering(STOP, DIFF));
  await send('Fix the parser');
  await expect(chip(page, WIPE)).toContainText(/Danger.*Deletes or overwrites files.*rm -rf/);
  await chip(page, WIPE).click();
  await expect(composer(page)).toHaveValue(WIPE.prompt);
  await composer(page).clear();
  await page.keyboard.press('Control+Shift+Digit2');
  await expect(composer(page)).toHaveValue(WIPE.prompt);

  await page.keyboard.press('Control+Shift+Digit1');
  await expect(chip(page, DIFF)).toHaveAttribute('aria-keyshortcuts', 'Control+Shift+1');
  await page.keyboard.press('Control+Shift+Digit2');
  await expect(turn(page, 3)).toContainText('Hello');
  expect((await api.listTurns(getSessionId(page))).map(({ prompt }) => prompt)).toEqual(['Fix the parser', TESTS.prompt, STOP.label]);
});

test('a hand-off opens an empty session in the same workspace, with the brief as its draft', async ({ page, model, api, send }) => {
  model.reply(offering(TESTS, DOCS));
  await send('Fix the parser');
  await expect(chip(page, DOCS)).toBeVisible();
  const first = getSessionId(page);
  await chip(page, DOCS).dblclick();
  await expect(composer(page)).toHaveValue(DOCS.prompt);
  const { sessions } = await api.call<{ sessions: { id: string; workspace_id: string }[] }>('GET', '/api/sessions');
  expect(sessions).toMatchObject([{ id: getSessionId(page), turns: 0, workspace_id: sessions[1]?.workspace_id }, { id: first, turns: 1 }]);
});

test('chips past the fifth fold, plan mode hides them all, and Settings switch them off', async ({ page, model, send }) => {
  const inSettings = async (change: (dialog: Locator) => Promise<void>) => {
    await send('/settings');
    await changeSettings(page, () => change(page.getByRole('dialog', { name: 'Settings' })));
    await page.keyboard.press('Escape');
  };
  await inSettings(async (dialog) => {
    await dialog.getByLabel('Maximum suggestions per turn').fill('7');
    await page.keyboard.press('Tab');
  });
  model.reply(offering(...[...'ABCDEFGH'].map((letter) => ({ label: `Option ${letter}` }))), 'Done. Shall I commit?', 'Shall I push?');
  await send('What now?');
  await expect(labels(page)).toHaveCount(5);
  await page.getByRole('button', { name: '2 more' }).click();
  await expect(labels(page)).toHaveCount(7);

  await inSettings((dialog) => dialog.getByRole('switch', { name: 'Suggestions from the model' }).uncheck());
  await chip(page, { label: 'Option G' }).click();
  await expect(turn(page, 2).locator('.chip').first()).toContainText(/commit/i);
  expect(JSON.stringify(model.requests[1]?.body.tools)).not.toContain('suggest_actions');

  await inSettings((dialog) => dialog.getByRole('switch', { name: 'Suggestions from the reply' }).uncheck());
  await send('Go on');
  await expect(turn(page, 3).getByRole('button', { name: 'Copy' }).last()).toBeAttached();
  await expect(turn(page, 3)).toContainText('Shall I push?');
  await expect(turn(page, 3).locator('.chip')).toHaveCount(0);
  await page.getByRole('button', { name: 'Plan mode' }).click();
  await expect(labels(page)).toHaveCount(0);
});

test('on touch the sentence is read before sending @phone', async ({ page, model, send }) => {
  const long = { ...DIFF, prompt: `${'Show me the diff, file by file. '.repeat(8)}Then wait.` };
  model.reply(offering(TESTS, long, WIPE, STOP));
  await send('Fix the parser');
  const sentence = row(page, long).getByText(long.prompt);
  await expect(sentence).toBeVisible();
  await saveScreenshots(page, 'chips-touch');
  await sentence.tap();
  await expect.poll(() => sentence.evaluate((text) => text.scrollHeight - text.clientHeight)).toBe(0);
  expect((await chip(page, TESTS).boundingBox())?.height).toBeGreaterThanOrEqual(44);
  await expectAccessible(page);

  await chip(page, TESTS).tap();
  await expect(chip(page, TESTS)).toContainText('Adopted');
  await expect(turn(page, 2)).toContainText(TESTS.prompt);
});

test.describe('in Chinese', () => {
  test.use({ locale: 'zh-CN' });

  test('badges, reasons and the composer follow the language', async ({ page, model }) => {
    const tests = { ...TESTS, label: '运行测试', prompt: '运行全部测试，并修复失败的用例。' };
    model.reply({ ...offering(tests, { ...WIPE, label: '全部重来' }, { ...DOCS, label: '编写文档' }), text: '解析器已修复。' });
    await page.getByRole('textbox', { name: '消息', exact: true }).fill('修复解析器');
    await page.getByRole('button', { name: '发送', exact: true }).click();
    await expect(page.locator('.chip-button')).toContainText(['推荐', '会删除或覆盖文件', '新会话']);
    await saveScreenshots(page, 'chips-zh');
  });
});
