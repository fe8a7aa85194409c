// What a turn shows.
import { expect, expectAccessible, Gate, saveScreenshots, test } from '../support/fixtures.ts';
import { button, turn } from '../support/page.ts';

/** Commands then run without asking, whether or not this machine has a sandbox. */
const UNASKED = { permission: 'full' };

test('thinking and calls fold into one line, which opens to each step', async ({ page, api, model, workspace }) => {
  workspace.write('src/price.js', 'export const total = (items) => items.length;\n');
  workspace.write('README.md', '# Shop\n');
  const todos = [
    { text: 'Find the cause', status: 'done' },
    { text: 'Fix the sum', status: 'done' },
    { text: 'Cover it with a test', status: 'in_progress' },
  ];
  model.reply(
    {
      reasoning: 'The total may count items instead of adding prices.',
      text: 'I will look at how the total is worked out.',
      calls: [['read', { path: 'src/price.js' }], ['read', { path: 'README.md' }], ['read', { path: 'gone.js' }]],
    },
    { calls: [['edit', { path: 'src/price.js', old_text: 'items.length', new_text: 'sum(items)' }]] },
    { calls: [['bash', { command: 'printf "\\033[32m3 %s\\033[0m\\n" passed' }], ['todo', { items: todos }]] },
    { text: 'The total **counted** the items. It now adds them up:\n\n```js\nconst total = (items) => sum(items);\n```' },
  );
  const session = await api.createSession({ title: 'Fix the cart total', ...UNASKED });
  await api.runTurn(session, 'The cart total in @src/price.js is wrong. Can you fix it?');
  await page.goto(`/s/${session}`);

  await expect(page.locator('.prompt-reference')).toHaveText('@src/price.js');
  await expect(page.getByRole('group', { name: 'To-do list' })).toContainText('2 of 3 done');
  await expect(page.locator('.turn-figures')).toHaveText(/^[\d.]+k? in · .*\d+ out · /);
  await expect(page.getByText('may count items')).toBeHidden();
  await saveScreenshots(page, 'turn');

  await button(page, 'Read 2 files, edited 1, ran 1 command, 1 step failed').click();
  await expect(button(page, 'Read gone.js Failed')).toBeVisible();
  await page.getByRole('button', { name: /^Thinking/ }).click();
  await expect(page.locator('.thinking')).toHaveText('The total may count items instead of adding prices.');
  await button(page, 'Edit src/price.js').click();
  await expect(page.locator('.step .diff')).toContainText('sum(items)');
  await page.getByRole('button', { name: /^Run printf/ }).click();
  await expect(page.getByRole('group', { name: 'Output' })).toContainText('3 passed');
  await expect(page.getByRole('group', { name: 'Arguments' })).toHaveText(/^\$ printf "/);
  await expectAccessible(page);
  await saveScreenshots(page, 'steps');
});

test('a running command shows its output, and a stopped turn can be continued', async ({ page, api, model }) => {
  model.reply({ text: 'Building.', calls: [['bash', { command: 'echo step $((1 + 1)); sleep 600' }]] });
  const session = await api.createSession(UNASKED);
  await page.goto(`/s/${session}`);
  await api.prompt(session, 'Build it');
  await expect(page.getByRole('button', { name: /^Running echo step/ })).toBeVisible();
  await expect(page.getByRole('group', { name: 'Output' })).toHaveText('step 2');
  await expectAccessible(page);
  await saveScreenshots(page, 'running');

  await button(page, 'Stop').click();
  await expect(turn(page, 1)).toContainText('This turn was stopped.');
  await expect(turn(page, 1)).toContainText('Building.');
  await button(page, 'Continue').dblclick();
  await expect(turn(page, 2)).toContainText('Hello from the mock model.');
  await expect(button(page, 'Continue')).toBeHidden();
  expect((await api.listTurns(session)).map(({ prompt }) => prompt)).toEqual(['Build it', 'Continue']);
});

test('a retry counts down and replaces the failed attempt', async ({ page, api, model, send }) => {
  // Already open, so that no load of a page can outlast the countdown.
  await page.goto(`/s/${await api.createSession()}`);
  const gate = new Gate();
  model.reply(
    { error: { status: 429, message: 'Slow down', headers: { 'retry-after': '3' } } },
    { text: ['A false start', gate], finish: 'drop' },
    { text: 'The real answer.' },
  );
  await send('Go');
  await expect(turn(page, 1)).toContainText(/The provider is limiting requests · Trying again in \ds/);
  await expect(turn(page, 1)).toContainText('A false start');
  gate.release();
  await expect(turn(page, 1).locator('.reply')).toHaveText('The real answer.');
  await expect(turn(page, 1)).not.toContainText('Trying again');
});

test('a failure says what happened and what to do', async ({ page, model, send }) => {
  model.reply({ error: { status: 401, message: 'Incorrect API key provided' } });
  await send('Go');
  const alert = turn(page, 1).getByRole('alert');
  await expect(alert).toContainText('The provider rejected the API key');
  await expect(alert).toContainText('Incorrect API key provided');
  await expect(page.locator('.turn-figures')).not.toContainText(/\b0 (in|out)/);
  await expectAccessible(page);
  await saveScreenshots(page, 'failure');
  await button(alert, 'Check providers').click();
  await expect(page.getByRole('dialog', { name: 'Settings' })).toBeVisible();
});

test('a steer, a cut-off reply and a compaction stay outside the fold', async ({ page, api, model }) => {
  const gate = new Gate();
  model.reply({ text: ['Looking.', gate], calls: [['glob', { pattern: '*' }]] }, { text: 'It ends mid', finish: 'length' });
  const session = await api.createSession({ title: 'Steered' });
  await page.goto(`/s/${session}`);
  await api.prompt(session, 'Look around');
  await expect(turn(page, 1)).toContainText('Looking.');
  await api.call('POST', `/api/sessions/${session}/prompts`, { text: 'Only the tests', steer: true });
  gate.release();
  await expect(turn(page, 1)).toContainText(/Looking\..*Made 1 search.*Only the tests.*It ends mid.*output limit/s);

  await expect(button(page, 'Stop')).toBeHidden();
  for (const queue of [model, model.auxiliary]) queue.reply({ text: 'The gist so far.' });
  await api.prompt(session, '/compact');
  await page.getByRole('button', { name: 'Earlier conversation summarized' }).click();
  await expect(turn(page, 2)).toContainText('The gist so far.');
  await saveScreenshots(page, 'steer');
});

test('a long prompt is folded', async ({ page, send }) => {
  await send(Array.from({ length: 40 }, (_, line) => `line ${line + 1}`).join('\n'));
  await expect(turn(page, 1)).toContainText('line 12');
  await expect(turn(page, 1)).not.toContainText('line 13');
  await button(page, 'Show all').click();
  await expect(turn(page, 1)).toContainText('line 40');
});

test('a background job is listed, read and killed', async ({ page, api, model }) => {
  model.reply({ calls: [['bash', { command: 'echo port $((8000 + 80)); sleep 600', background: true }]] });
  const session = await api.createSession(UNASKED);
  await page.goto(`/s/${session}`);
  await expect(page.getByText('Nothing here yet')).toBeVisible();
  await api.prompt(session, 'Serve it');
  await button(page, 'Background jobs: 1 running').click();
  const dialog = page.getByRole('dialog', { name: 'Background jobs' });
  await dialog.getByRole('button', { name: /echo port/ }).click();
  await expect(dialog.getByRole('group', { name: 'Output' })).toContainText('port 8080');
  await expectAccessible(page);
  await saveScreenshots(page, 'jobs');
  await button(dialog, 'Kill').click();
  await expect(button(dialog, 'Kill')).toBeHidden();
  expect(await api.call('GET', `/api/sessions/${session}/jobs`)).toMatchObject([{ running: false }]);
});

test('usage is listed by purpose', async ({ page, model, send }) => {
  model.reply({ text: 'Counted.', promptTokens: 12_345 });
  await send('Count');
  await expect(page.getByRole('heading', { name: 'Mock session title' })).toBeVisible();
  await button(page.getByRole('main'), 'Session options').click();
  await page.getByRole('menuitem', { name: 'Usage' }).click();
  await expect(page.getByRole('row', { name: /^Turns/ })).toContainText('12.3k');
  await expect(page.getByRole('row', { name: /^Title/ })).toBeVisible();
  await expectAccessible(page);
  await saveScreenshots(page, 'usage');
});

test('a reply that was cut off can be continued', async ({ page, model, send }) => {
  model.reply({ text: 'It ends mid', finish: 'length' }, { text: '-sentence.' });
  await send('Explain');
  await button(turn(page, 1), 'Continue').click();
  await expect(turn(page, 2)).toContainText('-sentence.');
  await expect(button(turn(page, 1), 'Continue')).toHaveCount(0);
});
