// MCP servers, skills, prompt files and subagents.
import { fileURLToPath } from 'node:url';
import type { Page } from '@playwright/test';
import { expect, expectAccessible, Gate, saveScreenshots, test } from '../support/fixtures.ts';
import { composer } from '../support/page.ts';

const reference = {
  command: process.execPath,
  args: [fileURLToPath(new URL('../node_modules/@modelcontextprotocol/server-everything/dist/index.js', import.meta.url))],
  env: { KEY: 'open-sesame' },
};
const STARTED = { timeout: 30_000 };

async function openServers(page: Page) {
  await page.getByRole('button', { name: 'Settings' }).click();
  await page.getByRole('button', { name: 'MCP servers' }).click();
  return page.getByRole('list', { name: 'MCP servers' }).getByRole('listitem');
}

test('a pasted server connects, and its tool asks before it runs', async ({ page, model, send, browserErrors }) => {
  browserErrors.allow(/status of 422/);
  const servers = await openServers(page);
  await page.getByRole('button', { name: 'Add servers' }).click();
  const paste = async (text: string) => {
    await page.getByLabel('Paste the mcpServers JSON').fill(text);
    await page.getByRole('button', { name: 'Add', exact: true }).click();
  };
  await paste('{"mcpServers": {\n  "typo": {"comand": "npx"}\n}}');
  await expect(page.getByRole('alert')).toContainText('Line 2');
  await saveScreenshots(page, 'mcp-paste');
  await paste(JSON.stringify({ mcpServers: { broken: { command: 'no-such-program' }, everything: reference } }));

  await expect(servers.first()).toContainText('no-such-program could not be started');
  await expect(servers.last()).toContainText('Connected', STARTED);
  await servers.last().getByRole('button', { name: /tools/ }).click();
  await expect(servers.last()).toContainText('get-sum');
  await expect(page.locator('body')).not.toContainText('open-sesame');
  await expectAccessible(page);
  await saveScreenshots(page, 'mcp-servers');

  await page.getByRole('switch', { name: 'Use broken' }).click();
  await expect(servers.first()).toContainText('Off');
  await page.getByRole('button', { name: 'Remove broken' }).click();
  await page.getByRole('button', { name: 'Remove', exact: true }).click();
  await expect(servers).toHaveCount(1);
  await page.keyboard.press('Escape');

  model.reply({ calls: [['mcp__everything__get-sum', { a: 2, b: 3 }]] }, { text: 'Five.' });
  await send('Add two and three');
  await expect(page.getByText('The server “everything” runs it outside the sandbox.')).toBeVisible();
  await saveScreenshots(page, 'mcp-approval');
  await page.getByRole('button', { name: 'Allow once' }).click();
  await expect(page.getByText('Five.')).toBeVisible();
  expect(model.requests[1]?.text).toContain('is 5');
});

test("a workspace's servers start only after its file is reviewed", async ({ page, workspace }) => {
  workspace.write('.mcp.json', JSON.stringify({ mcpServers: { everything: reference } }, null, 2));
  const servers = await openServers(page);
  await page.getByRole('button', { name: 'Review' }).click();
  await expect(page.getByRole('dialog', { name: 'Allow this .mcp.json?' })).toContainText('server-everything');
  await expect(servers).toHaveCount(0);
  await saveScreenshots(page, 'mcp-consent');
  await page.getByRole('button', { name: 'Allow and start' }).click();
  await expect(servers).toContainText('Connected', STARTED);
  await page.getByRole('button', { name: 'Withdraw' }).click();
  await expect(servers).toHaveCount(0);
});

test('skills and prompt files are listed under / and take arguments', async ({ page, model, workspace }) => {
  workspace.write('.claude/commands/fix.md', '---\ndescription: Fix a bug\nargument-hint: [file]\n---\nMend $ARGUMENTS now.');
  workspace.write('.agents/skills/forms/SKILL.md', '---\ndescription: Fill in PDF forms\n---\nSteps.');
  await composer(page).pressSequentially('/f');
  await expect(page.getByRole('listbox', { name: 'Commands' }).getByRole('option')).toHaveText([/Fix a bug/, /PDF forms/]);
  await saveScreenshots(page, 'skills-list');
  await page.keyboard.press('Enter');
  await expect(composer(page)).toHaveValue('/fix ');
  await page.keyboard.type('main.rs');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('article')).toContainText('/fix main.rs');
  await expect.poll(() => model.requests[0]?.text).toContain('Mend main.rs now.');

  await page.getByRole('button', { name: 'Settings' }).click();
  await page.getByRole('button', { name: 'Skills' }).click();
  await expect(page.getByRole('list', { name: 'Skills and commands' }).getByRole('listitem')).toHaveCount(2);
  await saveScreenshots(page, 'skills-settings');
});

test('a subagent is shown live inside its step, and asks through its parent', async ({ page, model, send }) => {
  const gate = new Gate();
  model.reply(
    { calls: [['task', { description: 'Take notes', prompt: 'Write down what the project does.' }]] },
    { calls: [['write', { path: 'notes.md', content: 'A demo.\n' }]] },
    { calls: [['bash', { command: 'echo checked', outside_sandbox: true }]] },
    { text: ['The notes are', gate, ' written.'] },
    { text: 'All set.' },
  );
  await send('Delegate the notes');
  await page.getByRole('button', { name: 'Allow once' }).click();
  await expect(page.locator('.subagent-progress')).toBeVisible();
  await page.locator('.steps > .fold-line').click();
  await page.locator('.step > .fold-line', { hasText: 'Take notes' }).click();
  const work = page.getByRole('group', { name: 'Subagent' });
  await expect(work).toContainText('The notes are');
  await expect(work).toContainText('notes.md');
  await expect(page.locator('.turn .spinner')).toHaveCount(1);
  await expectAccessible(page);
  await saveScreenshots(page, 'subagent');
  gate.release();
  await expect(work).toContainText('The notes are written.');
  await expect(page.getByText('All set.')).toBeVisible();
  await expect(page.getByRole('button', { name: 'Used 1 subagent' })).toBeVisible();
  await expect(page.getByRole('link', { name: 'Take notes' })).toHaveCount(0);
});
