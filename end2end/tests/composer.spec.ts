import type { Page } from '@playwright/test';
import { expect, expectAccessible, Gate, saveScreenshots, test } from '../support/fixtures.ts';
import { button, composer, getSessionId } from '../support/page.ts';

const PNG = Buffer.from('iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==', 'base64');
const IMAGE = { name: 'shot.png', mimeType: 'image/png', buffer: PNG };

const turns = (page: Page) => page.locator('[data-turn]');
const height = async (page: Page) => (await page.locator('.composer-card').boundingBox())?.height ?? 0;

/** Pastes or drops a text file on the composer. */
const transfer = (page: Page, kind: 'paste' | 'drop', name: string, content: string) =>
  composer(page).evaluate(
    (box, file) => {
      const data = new DataTransfer();
      data.items.add(new File([file.content], file.name));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      box.dispatchEvent(file.kind === 'paste' ? new ClipboardEvent('paste', init) : new DragEvent('drop', init));
    },
    { kind, name, content },
  );

test('the box grows to a limit, and an input method’s Enter never sends', async ({ page, model }) => {
  await expect(composer(page)).toBeFocused();
  await expect(button(page, 'Send')).toBeDisabled();
  await expect(button(page, 'Stop')).toHaveCount(0);
  await expectAccessible(page);
  await saveScreenshots(page, 'composer-empty');
  const empty = await height(page);
  for (let line = 0; line < 30; line++) await page.keyboard.press('Shift+Enter');
  expect(await height(page)).toBeGreaterThan(empty + 100);
  expect(await height(page)).toBeLessThan(450);
  await expect.poll(() => page.locator('.composer-scroll').evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight)).toBeLessThan(2);

  await composer(page).fill('你好');
  await composer(page).dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  await composer(page).dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
  await page.keyboard.type('!');
  await page.keyboard.press('Enter');
  await expect(turns(page)).toContainText(['Hello from the mock model.']);
  expect(model.requests.map(({ text }) => text.endsWith('你好!'))).toEqual([true]);
  await expect(composer(page)).toBeFocused();
});

test('a draft survives a reload and a failed send, and is sent once', async ({ page, server, api }) => {
  const id = await api.createSession();
  await page.goto(`/s/${id}`);
  await composer(page).fill('Keep me');
  await page.reload();
  await expect(composer(page)).toHaveValue('Keep me');

  await server.stop();
  await composer(page).press('Enter');
  await expect(page.locator('.composer').getByRole('alert')).toContainText('Not sent.');
  await expect(composer(page)).toHaveValue('Keep me');
  await saveScreenshots(page, 'composer-failed');

  await server.restart();
  const slow = new Gate();
  await page.route('**/prompts', (route) => slow.released.then(() => route.continue()));
  await composer(page).press('Enter');
  await composer(page).press('Enter');
  await page.keyboard.type('And this');
  slow.release();
  await expect(composer(page)).toHaveValue('And this');
  await expect.poll(() => api.listTurns(id)).toMatchObject([{ prompt: 'Keep me', status: 'completed' }]);
});

test('prompts queue during a turn, and can be edited, removed or made to steer', async ({ page, model, send }) => {
  const gate = new Gate();
  model.reply({ text: ['Working', gate, '.'] }, 'Steered.', 'Next.');
  await send('Start');
  await expect(button(page, 'Stop')).toBeVisible();
  for (const text of ['Use tabs', 'Then comit', 'Never mind']) await send(text);
  const queued = page.getByRole('list', { name: 'Queue' }).getByRole('listitem');
  await queued.nth(2).getByRole('button', { name: 'Remove from queue' }).click();
  await queued.nth(1).getByRole('button', { name: 'Edit queued prompt' }).click();
  await page.getByRole('textbox', { name: 'Queued prompt' }).fill('Then commit');
  await page.keyboard.press('Enter');
  await queued.nth(0).getByRole('button', { name: 'Steer now' }).click();
  await composer(page).fill('Be brief');
  await expect(queued).toContainText(['Joins this turn', 'Then commit']);
  await expectAccessible(page);
  await saveScreenshots(page, 'composer-queue');
  await composer(page).press('Control+Enter');
  await expect(composer(page)).toHaveValue('');
  await composer(page).fill('In English');
  await button(page, 'Steer').click();
  await expect(queued).toHaveCount(4);

  gate.release();
  await expect(turns(page)).toContainText(['Steered.', 'Next.']);
  expect(model.requests[1]?.text).toMatch(/Use tabs[^]*Be brief[^]*In English$/);
  expect(model.requests[2]?.text).toMatch(/Then commit$/);
  await expect(button(page, 'Stop')).toHaveCount(0);
  expect(model.requests).toHaveLength(3);
});

test('a removed prompt comes back on Undo, and an edit outlives its prompt', async ({ page, model, send }) => {
  model.reply({ text: ['Working', new Gate()] });
  await send('Start');
  await expect(page.getByText('Working', { exact: true }).first()).toBeVisible();
  await send('Later');
  await button(page, 'Remove from queue').click();
  await button(page, 'Undo').click();
  await button(page, 'Edit queued prompt').click();
  await page.getByRole('textbox', { name: 'Queued prompt' }).fill('Later, with care');
  await button(page, 'Stop').click();
  await expect(turns(page)).toHaveCount(2);
  await expect(composer(page)).toHaveValue('Later, with care');
});

test('files attach by picker, paste and drop, and reach the model', async ({ page, model, send, browserErrors }) => {
  const chooser = page.waitForEvent('filechooser');
  await button(page, 'Attach and more').click();
  await page.getByRole('menuitem', { name: 'Attach images or text files' }).click();
  await (await chooser).setFiles(IMAGE);
  await transfer(page, 'paste', 'pasted.txt', 'pasted words');
  await transfer(page, 'drop', 'dropped.txt', 'dropped words');
  await transfer(page, 'drop', 'unwanted.txt', 'unwanted words');
  await button(page, 'Remove unwanted.txt').click();
  await expect(page.getByRole('button', { name: /^Remove / })).toHaveCount(3);
  await page.reload();
  await expect(page.locator('.draft-file')).toHaveCount(3);
  await saveScreenshots(page, 'composer-attachments');

  browserErrors.allow(/status of 422/);
  await transfer(page, 'drop', 'program.bin', '\0\0');
  await expect(page.getByRole('alert')).toContainText('program.bin is neither');
  await page.locator('input[type=file]').setInputFiles({ ...IMAGE, name: 'huge.png', buffer: Buffer.alloc(11 << 20) });
  await expect(page.getByRole('alert')).toContainText('huge.png is larger than 10 MiB');
  await page.locator('input[type=file]').setInputFiles(Array.from({ length: 18 }, () => IMAGE));
  await expect(page.getByRole('alert')).toContainText('at most 20');

  await send('Look');
  await expect(turns(page)).toContainText(['Hello']);
  await expect(page.locator('.draft-file')).toHaveCount(0);
  const sent = JSON.stringify(model.requests[0]?.body.messages);
  for (const part of ['pasted words', 'dropped words', 'data:image/png']) expect(sent).toContain(part);
  expect(sent).not.toContain('unwanted');
});

test('a model that cannot read images says so before sending', async ({ page, model, api }) => {
  await api.call('POST', '/api/providers', { preset: 'compatible', base_url: model.url, models: [{ id: 'text-only', images: false }] });
  await page.reload();
  await button(page, 'Model: mock').click();
  await page.getByRole('menuitemradio', { name: 'text-only' }).click();
  await page.locator('input[type=file]').setInputFiles(IMAGE);
  await expect(page.getByRole('alert')).toContainText('text-only cannot read images');
  await expect(button(page, 'Send')).toBeDisabled();
  await button(page, 'Change model').click();
  await page.getByRole('menuitemradio', { name: 'mock' }).click();
  await button(page, 'Send').click();
  await expect(turns(page)).toContainText(['Hello']);
});

test('permission, plan mode and effort go with the new session, and can change later', async ({ page, api, send }) => {
  await button(page, 'Permission: Workspace access').click();
  await expect(page.getByRole('menuitemradio', { name: /^Full access/ })).toContainText('never asks');
  await saveScreenshots(page, 'composer-permission');
  await page.getByRole('menuitemradio', { name: /^Read-only/ }).click();
  await button(page, 'Plan mode').click();
  await button(page, 'Model: mock').click();
  await page.getByRole('radio', { name: 'High' }).check();
  await page.keyboard.press('Escape');
  await send('Hello');
  await expect(turns(page)).toHaveCount(1);
  const options = async () => (await api.call<{ options: object }>('GET', `/api/sessions/${getSessionId(page)}`)).options;
  expect(await options()).toMatchObject({ permission: 'read-only', plan_mode: true, model: { effort: 'high' } });

  await button(page, 'Plan mode').click();
  await button(page, 'Permission: Read-only').click();
  await page.getByRole('menuitemradio', { name: /^Full access/ }).click();
  await expect.poll(options).toMatchObject({ permission: 'full', plan_mode: false });
});

test('the context meter shows the latest figure and offers compaction', async ({ page, model, api, send }) => {
  model.reply({ text: 'Read it all.', promptTokens: 420_000 });
  await send('Read everything');
  await button(page, 'Context: 42%').click();
  await expect(page.getByText('420k of 1M tokens')).toBeVisible();
  await expectAccessible(page);
  await saveScreenshots(page, 'composer-context');
  await page.getByRole('menuitem', { name: /^Compact now/ }).click();
  await expect(button(page, 'Context: <1%')).toBeVisible();

  const provider = { preset: 'compatible', base_url: model.url, models: [{ id: 'unknown-size' }] };
  const { id } = await api.call<{ id: string }>('POST', '/api/providers', provider);
  await page.goto(`/s/${await api.createSession({ model: { provider_id: id, model: 'unknown-size' } })}`);
  model.reply({ text: 'Fine.', promptTokens: 12_000 });
  await send('Hello');
  await button(page, 'Context: 12k').click();
  await expect(page.getByText('limit is not known')).toBeVisible();
});

test('on a phone Enter makes a new line, and the composer stays above the keyboard @phone', async ({ page, model }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  model.reply({ text: ['Working', new Gate()] });
  await expect(composer(page)).not.toBeFocused();
  await composer(page).tap();
  await page.keyboard.type('one\ntwo');
  await expect(composer(page)).toHaveValue('one\ntwo');
  await button(page, 'Send').tap();
  await expect(button(page, 'Stop')).toBeVisible();

  await composer(page).fill('Queue this');
  await button(page, 'Send').tap();
  await expect(composer(page)).toHaveValue('');
  await expect(composer(page)).toBeFocused();
  await composer(page).fill('And steer with this');
  await expect(button(page, 'Steer')).toBeVisible();
  await saveScreenshots(page, 'composer-touch');
  // As on iOS, where the keyboard shrinks only the visual viewport.
  await page.evaluate(() => {
    Object.defineProperty(visualViewport, 'height', { value: 400 });
    visualViewport?.dispatchEvent(new Event('resize'));
  });
  for (const control of await page.locator('.composer button:visible').all()) {
    const { x, y, width, height: tall } = (await control.boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
    const found = { big: Math.min(width, tall) >= 44, inside: x + width <= 360 && y + tall <= 400 };
    expect(found, await control.ariaSnapshot()).toEqual({ big: true, inside: true });
  }
  await button(page, 'Stop').tap();
  await expect(turns(page)).toHaveCount(2);
});

test('each attachment is removed by its own button, also once the others have moved up', async ({ page }) => {
  const files = ['a.txt', 'b.txt', 'c.txt'].map((name) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(name) }));
  await page.locator('input[type=file]').setInputFiles(files);
  await expect(button(page, 'Remove c.txt')).toBeVisible();
  await button(page, 'Remove a.txt').click();
  await button(page, 'Remove b.txt').click();
  await expect(page.locator('.draft-file')).toHaveText([/c\.txt/]);
});

test('Edit brings back a turn’s image and reference, and not its steer', async ({ page, model, send, workspace }) => {
  workspace.write('a.rs', 'fn a() {}');
  const gate = new Gate();
  model.reply({ text: ['Looking', gate], calls: [['glob', { pattern: '*' }]] }, 'First.', 'Second.');
  await page.locator('input[type=file]').setInputFiles(IMAGE);
  await expect(button(page, 'Remove shot.png')).toBeVisible();
  await send('Look at @a.rs');
  await expect(page.getByText('Looking')).toBeVisible();
  await composer(page).fill('An afterthought');
  await button(page, 'Steer').click();
  await expect(composer(page)).toHaveValue('');
  gate.release();
  await button(page, 'Edit').click();
  await expect(button(page, 'Remove shot.png')).toBeVisible();
  await composer(page).press('Enter');
  await expect(page.getByText('Second.')).toBeVisible();
  expect(model.requests.at(-1)?.text).toContain('fn a() {}');
  expect(model.requests.at(-1)?.text).not.toContain('An afterthought');
});
