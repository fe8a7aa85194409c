import type { Reply } from '../model/reply.ts';
import { expect, expectAccessible, saveScreenshots, test } from '../support/fixtures.ts';
import { button } from '../support/page.ts';

const outside = (command: string): Reply => ({
  calls: [['bash', { command, outside_sandbox: true, justification: 'It writes beside the project.' }]],
});

test.use({ files: { 'src/a.txt': 'kept' } });

for (const tag of ['', ' @phone']) {
  test(`a risky command asks, outlives a crash, and is denied with a note${tag}`, async ({ page, model, send, server, workspace, isMobile }) => {
    model.reply({ text: 'Starting over.', calls: [['bash', { command: 'rm -rf src # \u202etidy' }]] }, { text: 'Left alone.' });
    await send('Clean up');
    const card = page.getByRole('region', { name: 'Run this command?' });
    await expect(card).toContainText('rm -rf src # \\u{202e}tidy');
    await expect(card).toContainText('Deletes or overwrites files');
    await expectAccessible(page);
    if (!isMobile) await saveScreenshots(page, 'approval');
    await server.kill();
    await server.restart();
    await page.reload();

    await card.getByRole('textbox').fill('Archive it instead');
    await button(page, 'Deny').click();
    await expect(page.getByText('Left alone.')).toBeVisible();
    await expect(button(page, /^Denied/)).toBeVisible();
    expect(model.requests[1]?.text).toContain('Archive it instead');
    expect(workspace.read('src/a.txt')).toBe('kept');
  });
}

test('leaving the sandbox is allowed once, then for the session', async ({ page, model, send, workspace }) => {
  model.reply(outside('git init ../one'), outside('git init ../two'), outside('git init ../three'), { text: 'All three.' });
  await send('Go');
  await expect(page.getByRole('region', { name: 'outside the sandbox' })).toContainText('It writes beside the project.');
  await expectAccessible(page);
  await saveScreenshots(page, 'approval-outside');
  await button(page, 'Allow once').click();
  await expect(button(page, /^Allowed git init/)).toBeVisible();
  await button(page, /for this session$/).click();
  await expect(page.getByText('All three.')).toBeVisible();
  expect(workspace.exists('../three')).toBe(true);
});

test('plan mode ends with a plan to approve', async ({ page, model, api, workspace }) => {
  const plan = '## Plan\n\n1. Rename `a.txt`\n2. Run the **tests**';
  model.reply({ calls: [['present_plan', { plan }]] }, { calls: [['write', { path: 'b.txt', content: 'new' }]] }, { text: 'Carried out.' });
  const session = await api.createSession({ plan_mode: true });
  await api.prompt(session, 'Plan it');
  await page.goto(`/s/${session}`);
  await expect(page.getByRole('region', { name: 'Carry out this plan?' }).getByRole('listitem')).toHaveCount(2);
  await saveScreenshots(page, 'plan');
  await button(page, 'Approve plan').click();
  await expect(page.getByText('Carried out.')).toBeVisible();
  expect(workspace.read('b.txt')).toBe('new');
});

test('a loop that keeps failing pauses and asks', async ({ page, model, send }) => {
  model.reply(...Array.from({ length: 3 }, (): Reply => ({ calls: [['read', { path: 'missing' }]] })));
  await send('Go');
  await expect(page.getByText('The same read call has failed 3 times in a row.')).toBeVisible();
  await saveScreenshots(page, 'approval-repeating');
  await button(page, 'End the turn').click();
  await expect(button(page, 'Continue')).toBeVisible();
  expect(model.requests).toHaveLength(3);
});

test('a turn pauses at the step limit, and goes on when told to', async ({ page, model, api, send }) => {
  await api.call('PUT', '/api/settings', { step_limit: 2 });
  model.reply({ calls: [['glob', { pattern: '*' }]] }, { calls: [['read', { path: 'src/a.txt' }]] }, { text: 'Read it.' });
  await send('Go');
  await expect(page.getByText('This turn has made 2 requests to the model.')).toBeVisible();
  await saveScreenshots(page, 'approval-steps');
  await button(page, 'Go on').click();
  await expect(page.getByText('Read it.')).toBeVisible();
});

test('a file that other programs run is shown before it is written', async ({ page, model, send, workspace }) => {
  model.reply({ calls: [['write', { path: '.git/hooks/pre-commit', content: '#!/bin/sh\nmake lint\n' }]] }, { text: 'Hooked.' });
  await send('Lint before each commit');
  await expect(page.getByRole('region', { name: 'Change a file that other programs run?' })).toContainText('make lint');
  expect(workspace.exists('.git/hooks/pre-commit')).toBe(false);
  await saveScreenshots(page, 'approval-write');
  await button(page, 'Allow once').click();
  await expect(page.getByText('Hooked.')).toBeVisible();
  expect(workspace.read('.git/hooks/pre-commit')).toContain('make lint');
});
