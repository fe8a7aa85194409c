// A session as bars, and the request behind a step.
import type { Locator, Page } from '@playwright/test';
import { expect, expectAccessible, Gate, saveScreenshots, test } from '../support/fixtures.ts';
import { button, turn } from '../support/page.ts';

const timeline = (page: Page) => page.getByRole('dialog', { name: 'Timeline' });
const row = (within: Locator, name: RegExp) => within.getByRole('button', { name });

async function open(page: Page, session: string): Promise<Locator> {
  await page.goto(`/s/${session}`);
  await button(page, 'Timeline').click();
  return timeline(page);
}

test('steps are bars in order, and open to their request, result and tokens', async ({ page, api, model }) => {
  const session = await api.createSession({ title: 'Chores' });
  await api.runTurn(session, 'Say hello');
  const command = { command: 'sleep 0.3; echo "<b>slept</b>"', outside_sandbox: true, justification: 'To rest.' };
  model.reply({ calls: [['bash', command]] }, { text: 'Rested.' });
  await api.runTurn(session, 'Take a nap');
  const dialog = await open(page, session);
  await row(dialog, /^2 Take a nap/).click();
  const steps = dialog.locator('.timed-step > button');
  await expect(steps).toHaveText([/^Model/, /^Waiting.*for approval/]);

  const [approval] = (await api.call<{ turns: { items: { approval?: { approval: { id: string } } }[] }[] }>(
    'GET',
    `/api/sessions/${session}/turns?limit=1`,
  )).turns.flatMap(({ items }) => items.flatMap((item) => item.approval?.approval.id ?? []));
  await api.call('POST', `/api/sessions/${session}/approvals`, { approval_id: approval, decision: 'allow' });
  await expect(steps).toHaveText([/^Model/, /^Waiting/, /^bash.*sleep 0\.3/, /^Model/]);
  const [wait, tool] = await Promise.all([1, 2].map((index) => steps.nth(index).locator('.bar').boundingBox()));
  expect(tool?.x).toBeGreaterThanOrEqual(Math.floor((wait?.x ?? Infinity) + (wait?.width ?? 0)));
  expect(tool?.width).toBeGreaterThan(2);
  await expect(dialog.getByRole('listitem')).toHaveText([/^Model \d/, /^Tools [1-9]/, /^Waiting for you [\d.]+/]);
  await saveScreenshots(page, 'timeline');

  await steps.last().click();
  await expect(dialog.getByText(/^Tokens: \d+ in \(\d+ cached\), \d+ out/)).toBeVisible();
  const request = dialog.getByRole('group', { name: 'Request' });
  await expect(request.locator('pre')).toContainText('<b>slept</b>');
  await expect(dialog.getByRole('group', { name: 'Result' }).locator('pre')).toHaveText('Rested.');
  await row(request, /^System/).click();
  expect(model.requests.at(-1)?.text).toContain(await request.locator('pre').first().textContent());
  await row(request, /^\d+ tool definitions/).click();
  await expect(row(request, /^Tool bash/)).toBeVisible();
  await expectAccessible(page);
  await saveScreenshots(page, 'timeline-step');
});

test('a long session comes in pages, and so does a long request', async ({ page, api, model }) => {
  const session = await api.createSession({ title: 'Long' });
  for (let number = 1; number <= 22; number++) await api.runTurn(session, `Prompt n${number}`);
  const gate = new Gate();
  model.reply({ text: ['Almost', gate, ' done.'] });
  await api.prompt(session, 'The last');
  const dialog = await open(page, session);
  await row(dialog, /^23 The last/).click();
  gate.release();
  await row(dialog, /^Model/).click();
  await expect(row(dialog, /^System/)).toBeHidden();
  await row(dialog, /^Show earlier parts/).click();
  await expect(row(dialog, /^System/)).toBeVisible();

  const turns = dialog.locator('.timed-turn > button');
  await expect(turns).toHaveCount(20);
  await button(dialog, 'Earlier').click();
  await expect(turns).toHaveText([/n1/, /n2/, /n3/]);
  await expect(button(dialog, 'Earlier')).toBeDisabled();
  await button(dialog, 'Later').click();
  await row(dialog, /^5 Prompt/).click();
  await button(dialog, 'Go to this turn').click();
  await expect(turn(page, 5)).toHaveAttribute('aria-current', 'location');
  await expect(turn(page, 5)).toBeInViewport();
});

test('a failed request says so and why', { tag: '@phone' }, async ({ page, api, model }) => {
  const session = await api.createSession({ title: 'Unlucky' });
  const dialog = await open(page, session);
  await expect(dialog.getByText('No turns yet.')).toBeVisible();
  model.reply({ error: { status: 400, message: 'Not today.' } });
  await api.runTurn(session, 'Try');
  await row(dialog, /^1 Try Failed/).tap();
  await row(dialog, /^Model Failed/).tap();
  await expect(dialog.getByRole('group', { name: 'Result' })).toContainText('Not today.');
  await expectAccessible(page);
});

test('a subagent opens to its own steps', async ({ page, api, model }) => {
  const task = { description: 'Look around', prompt: 'List it all.' };
  model.reply({ calls: [['task', task]] }, { text: 'Nothing there.' }, { text: 'Empty.' });
  const session = await api.createSession({ title: 'Delegating' });
  await api.runTurn(session, 'Explore');
  const dialog = await open(page, session);
  await row(dialog, /^1 Explore/).click();
  await row(dialog, /^Subagent Look around/).click();
  await expect(dialog.getByText(/^Tokens: \d+ in/)).toBeVisible();
  await row(dialog, /^1 List it all/).click();
  const inner = dialog.locator('.timed-step .timed-step');
  await row(inner, /^Model/).click();
  await expect(inner.getByRole('group', { name: 'Result' })).toContainText('Nothing there.');
  await expect(button(dialog, 'Go to this turn')).toHaveCount(1);
  await expectAccessible(page);
  await saveScreenshots(page, 'timeline-subagent');
});
