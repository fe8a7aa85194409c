import { expect, Gate, test } from '../support/fixtures.ts';
import { button } from '../support/page.ts';

test.use({ permissions: ['notifications'] });

test('once switched on, a tab in the background says when a turn needs an answer', async ({ page, model, send }) => {
  await button(page, 'Settings').click();
  await page.getByRole('switch', { name: 'Notifications' }).check();
  await page.keyboard.press('Escape');
  const gate = new Gate();
  model.reply({ text: ['Thinking', gate], calls: [['do_a_survey', { mode: 'compact', questions: [{ id: 'a', question: 'Well?' }] }]] });
  await send('Ask me later');
  await expect(page.getByText('Thinking', { exact: true }).first()).toBeVisible();

  await page.evaluate(() => Object.defineProperty(document, 'hidden', { value: true }));
  gate.release();

  const shown = () =>
    page.evaluate(async () => (await (await navigator.serviceWorker.ready).getNotifications()).map(({ title, body }) => [title, body]));
  await expect.poll(shown).toEqual([['Ask me later', 'Needs you']]);
  await expect(page).toHaveTitle(/Needs you/);
});
