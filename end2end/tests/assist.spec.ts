// Optimize and prediction.
import type { Page } from '@playwright/test';
import type { MockModel } from '../model/mock.ts';
import { expect, expectAccessible, Gate, saveScreenshots, test } from '../support/fixtures.ts';
import { button, composer, changeSettings } from '../support/page.ts';

const REWRITE = /<draft>/;
const PREDICT = /Predict the next message/;
const NEXT = 'Run the tests and fix what fails';

const ghost = (page: Page) => page.locator('.ghost > [id]');
const asked = (model: MockModel, kind: RegExp) => model.auxiliary.requests.filter(({ text }) => kind.test(text));
const selection = (page: Page) => composer(page).evaluate((box: HTMLTextAreaElement) => box.value.slice(box.selectionStart, box.selectionEnd));
const recommending = (prompt: string) => ({
  text: 'Done.',
  calls: [['suggest_actions', { actions: [{ angle: 'standard', label: 'Next step', prompt, recommended: true }] }] as [string, object]],
});

/** Client-side, so that the page keeps its state. */
const switchTo = async (page: Page, title: string) => {
  await page.getByRole('link', { name: title }).click();
  await expect(page.getByRole('heading', { name: title, level: 1 })).toBeVisible();
};

test('Optimize rewrites the draft or the selection, and Undo restores it exactly', async ({ page, model }) => {
  const draft = '  😀 fix @a.rs pls\n\nKeep this. ';
  model.auxiliary.reply({ when: REWRITE, text: 'Fix the bug in [[REF_1]], then run the tests.' }, { when: REWRITE, text: 'Repair [[REF_1]]' });
  await expect(button(page, 'Optimize')).toBeDisabled();
  await composer(page).fill(draft);
  await button(page, 'Optimize').click();
  await expect(composer(page)).toHaveValue('  Fix the bug in @a.rs, then run the tests. ');
  await expectAccessible(page);
  await saveScreenshots(page, 'optimized');
  await button(page, 'Undo').click();
  await expect(composer(page)).toHaveValue(draft);

  await composer(page).evaluate((box: HTMLTextAreaElement) => box.setSelectionRange(5, 11));
  await button(page, 'Optimize').click();
  await expect(composer(page)).toHaveValue('  😀 Repair @a.rs pls\n\nKeep this. ');
  expect(asked(model, REWRITE)[1]?.text).toMatch(/<draft>\nfix \[\[REF_1]]\n<\/draft>$/);
  await page.keyboard.press('Control+z');
  await expect(composer(page)).toHaveValue(draft);
  expect(await selection(page)).toBe('fix @a');
  expect(model.requests).toEqual([]);
});

test('a rewrite that loses a reference or is cut off leaves the draft, and says why', async ({ page, model, browserErrors }) => {
  browserErrors.allow(/status of 409/);
  model.auxiliary.reply('Fix it.', { text: 'Fix [[REF_1]] and', finish: 'length' }, 'fix [[REF_1]] now');
  await composer(page).fill('fix @a.rs now');
  for (const reason of ['changed the references', 'did not finish', 'already clear']) {
    await button(page, 'Optimize').click();
    await expect(page.getByText(reason)).toBeVisible();
    await expect(composer(page)).toHaveValue('fix @a.rs now');
  }
  await composer(page).fill('word '.repeat(1000));
  await button(page, 'Optimize').click();
  await expect(page.getByRole('alert')).toContainText('Select a part');
});

test('a rewrite that comes after more typing or a switch of session is dropped', async ({ page, model, api }) => {
  await api.createSession({ title: 'First' });
  await api.createSession({ title: 'Second' });
  await switchTo(page, 'First');
  await composer(page).fill('vague');
  for (const moveOn of [() => page.keyboard.type(' idea'), () => switchTo(page, 'Second')]) {
    const gate = new Gate();
    model.auxiliary.reply({ when: REWRITE, text: 'Too late.', gate });
    const answered = page.waitForEvent('requestfinished', (request) => request.url().endsWith('/optimize'));
    await button(page, 'Optimize').click();
    await expect(button(page, 'Cancel optimizing')).toBeVisible();
    await moveOn();
    gate.release();
    await answered;
    await expect(button(page, 'Optimize')).toBeVisible();
  }
  await expect(composer(page)).toHaveValue('');
  await switchTo(page, 'First');
  await expect(composer(page)).toHaveValue('vague idea');
});

test('Optimize and prediction each have a model pill, and show in the usage', async ({ page, model, api, send }) => {
  await api.call('POST', '/api/providers', { preset: 'compatible', base_url: model.url, models: [{ id: 'small' }, { id: 'tiny' }] });
  await api.call('PUT', '/api/settings', { prediction: 'model' });
  await page.reload();
  await button(page, 'Helper models').click();
  for (const [use, name] of [['Optimize', 'small'], ['prediction', 'tiny']]) {
    await button(page, `Model for ${use}: Follow the session`).click();
    await changeSettings(page, () => page.getByRole('menuitemradio', { name }).click());
  }
  await saveScreenshots(page, 'helper-models');
  await page.keyboard.press('Escape');
  model.auxiliary.reply({ when: PREDICT, text: NEXT }, { when: REWRITE, text: 'Clear.' });
  await send('Hello');
  await expect(ghost(page)).toHaveText(NEXT);
  await composer(page).fill('vague');
  await button(page, 'Optimize').click();
  await expect(composer(page)).toHaveValue('Clear.');
  expect([...asked(model, REWRITE), ...asked(model, PREDICT)].map(({ body }) => body.model)).toEqual(['small', 'tiny']);
  await button(page.getByRole('main'), 'Session options').click();
  await page.getByRole('menuitem', { name: 'Usage' }).click();
  await expect(page.getByRole('dialog', { name: 'Usage' })).toContainText(/tiny[^]*small/);
});

test('the recommended safe chip is the ghost text, at no cost', async ({ page, model, api, send }) => {
  await api.createSession({ title: 'Other' });
  await page.goto(`/s/${await api.createSession({ title: 'Mine' })}`);
  model.reply(recommending(NEXT), recommending('Commit it'), recommending('Run rm -rf ~/projects'), recommending(NEXT));
  await send('Fix it');
  await expect(ghost(page)).toHaveText(NEXT);
  await page.keyboard.type('run the t');
  await expect(ghost(page)).toHaveText('ests and fix what fails');
  await expectAccessible(page);
  await saveScreenshots(page, 'ghost');
  await page.keyboard.press('Tab');
  await expect(composer(page)).toHaveValue(NEXT);
  expect(model.requests).toHaveLength(1);

  await page.keyboard.press('Enter');
  await expect(ghost(page)).toHaveText('Commit it');
  await page.keyboard.type('x');
  await page.keyboard.press('Backspace');
  await expect(ghost(page)).toHaveCount(0);
  await send('Go on');
  await expect(page.getByText('Danger')).toBeVisible();
  await expect(ghost(page)).toHaveCount(0);

  await send('Not that');
  await expect(ghost(page)).toHaveText(NEXT);
  for (const title of ['Other', 'Mine']) {
    await switchTo(page, title);
    await expect(composer(page)).toBeFocused();
    await expect(ghost(page)).toHaveCount(0);
  }
  await page.reload();
  await expect(ghost(page)).toHaveText(NEXT);
  await api.call('PUT', '/api/settings', { prediction: 'off' });
  await expect(ghost(page)).toHaveCount(0);
  expect(asked(model, PREDICT)).toEqual([]);
});

test('an input method’s letters do not clear the ghost text, only the characters that they become', async ({ page, model, send }) => {
  model.reply(recommending('运行全部测试'));
  await send('Fix it');
  await expect(ghost(page)).toHaveText('运行全部测试');
  const input = await page.context().newCDPSession(page);
  for (const [letters, characters, left] of [['yunxing', '运行', ['全部测试']], ['bie', '别', []]] as const) {
    await input.send('Input.imeSetComposition', { text: letters, selectionStart: letters.length, selectionEnd: letters.length });
    await expect(ghost(page)).toHaveCount(0);
    await input.send('Input.insertText', { text: characters });
    await expect(ghost(page)).toHaveText([...left]);
  }
  await page.keyboard.press('Backspace');
  await expect(composer(page)).toHaveValue('运行');
  await expect(ghost(page)).toHaveCount(0);
});

test('a model prediction is asked for once, a late one is ignored, and it expires', async ({ page, model, send }) => {
  await send('/settings');
  await changeSettings(page, () => page.getByRole('radiogroup', { name: 'Prediction' }).getByRole('radio', { name: 'Model' }).check());
  for (const [name, value] of [['Seconds to wait for a prediction', '30'], ['Maximum tokens for a prediction', '777']] as const) {
    await page.getByRole('spinbutton', { name }).fill(value);
    await changeSettings(page, () => page.keyboard.press('Enter'));
  }
  await page.keyboard.press('Escape');
  const gate = new Gate();
  model.auxiliary.reply({ when: PREDICT, text: 'A stale guess', gate }, { when: PREDICT, text: NEXT });
  await send('One');
  await expect.poll(() => asked(model, PREDICT)).toHaveLength(1);
  expect(asked(model, PREDICT)[0]?.body).toMatchObject({ max_tokens: 777 });
  const late = page.waitForEvent('requestfinished', (request) => request.url().endsWith('/1/prediction'));
  await send('Two');
  await expect(ghost(page)).toHaveText(NEXT);
  gate.release();
  await late;
  await expect(ghost(page)).toHaveText(NEXT);

  await page.clock.install();
  await page.reload();
  await expect(ghost(page)).toHaveText(NEXT);
  expect(asked(model, PREDICT)).toHaveLength(2);
  await page.clock.fastForward('05:00');
  await expect(ghost(page)).toHaveCount(0);
});

test('a tap takes the ghost text, and Optimize works by touch @phone', async ({ page, model, send }) => {
  model.reply(recommending(NEXT));
  model.auxiliary.reply({ when: REWRITE, text: 'Run every test.' });
  await send('Fix it');
  await ghost(page).tap();
  await expect(composer(page)).toHaveValue(NEXT);
  await button(page, 'Optimize').tap();
  await expect(composer(page)).toHaveValue('Run every test.');
  await button(page, 'Undo').tap();
  await expect(composer(page)).toHaveValue(NEXT);
  expect(model.requests).toHaveLength(1);
});
