import type { Browser, Page } from '@playwright/test';
import { expect, expectAccessible, Gate, saveScreenshots, test } from '../support/fixtures.ts';
import { button, composer, sidebar, turn } from '../support/page.ts';
import type { BrowserErrors } from '../support/browser-errors.ts';

const PASSWORD = 'correct horse battery';
/** A page that is open when its login ends. */
const SHUT_OUT = /status of 401|WebSocket connection to/;

test.use({ serverEnv: { SWITCHBACK_TEAM: '1', SWITCHBACK_TOKEN: '' }, signedIn: false, startAt: null });

async function enter(page: Page, name: string, action: string, password = PASSWORD): Promise<void> {
  await page.getByRole('textbox', { name: 'Name' }).fill(name);
  await page.getByLabel(/^Password/).fill(password);
  await button(page, action).click();
}

async function openSettings(page: Page, section: string): Promise<void> {
  await button(page, 'Settings').click();
  await button(page.getByRole('dialog'), section).click();
}

/** The admin at `page` makes a link, and someone joins with it in a browser of their own. */
async function invite(page: Page, browser: Browser, browserErrors: BrowserErrors): Promise<Page> {
  await openSettings(page, 'Team');
  await button(page, 'Invite a member').click();
  const link = await page.getByRole('textbox', { name: /^Send this link/ }).inputValue();
  await page.keyboard.press('Escape');
  const context = await browser.newContext();
  browserErrors.watch(context);
  const member = await context.newPage();
  await member.goto(link);
  await enter(member, 'Member', 'Create account');
  await expect(sidebar(member)).toBeVisible();
  return member;
}

test.beforeEach(async ({ page, server }) => {
  await page.goto(/http\S+invite=\S+/.exec(server.log)?.[0] ?? 'no link was printed');
  await expect(page.getByRole('heading', { name: 'Set up your team' })).toBeVisible();
  await enter(page, 'Admin', 'Create account');
  await expect(composer(page)).toBeVisible();
});

test('signing out and in, and a link that works once', async ({ page, server, browserErrors }) => {
  browserErrors.allow(SHUT_OUT);
  browserErrors.allow(/status of 40[34].*api\/auth/);
  await composer(page).fill('A private draft');
  await openSettings(page, 'Account');
  await page.getByRole('textbox', { name: 'Name of the new API token' }).fill('ci');
  await button(page, 'Create API token').click();
  const token = await page.getByRole('textbox', { name: /^Your new token/ }).inputValue();
  const status = async () => (await fetch(`${server.url}/api/sessions`, { headers: { authorization: `Bearer ${token}` } })).status;
  expect(await status()).toBe(200);
  await expectAccessible(page);
  await saveScreenshots(page, 'account');
  await button(page, 'Revoke ci').click();
  await expect.poll(status).toBe(401);
  await Promise.all([page.waitForEvent('load'), button(page, 'Sign out').click()]);

  await enter(page, 'admin', 'Sign in', 'a wrong password');
  await expect(page.getByRole('alert')).toHaveText('The name or the password is wrong.');
  await expectAccessible(page);
  await saveScreenshots(page, 'sign-in');
  await page.goto(/http\S+invite=\S+/.exec(server.log)?.[0] ?? '');
  await expect(page.getByRole('heading', { name: 'This link no longer works' })).toBeVisible();
  await expectAccessible(page);
  await saveScreenshots(page, 'dead-link');
  await page.getByRole('link', { name: 'Sign in' }).click();
  await enter(page, 'admin', 'Sign in');
  await expect(composer(page)).toHaveValue('');
});

test('an invitation that could not be looked up is not called dead', async ({ page, context, browserErrors }) => {
  browserErrors.allow(/net::ERR_/);
  const { secret } = await (await page.request.post('/api/team/invites')).json();
  await page.goto('about:blank');
  await context.clearCookies();
  await page.route('**/api/auth/invites/*', (route) => route.abort());
  await page.goto(`/?invite=${secret}`);
  await expect(page.getByRole('alert')).toContainText('The server cannot be reached.');
  await saveScreenshots(page, 'invitation-unreachable');
  await page.unrouteAll();
  await button(page, 'Try again').click();
  await expect(page.getByRole('heading', { name: 'Join the team' })).toBeVisible();
  await saveScreenshots(page, 'join');
});

test('a member watches a shared session live, takes part, and forks it', async ({ page, browser, model, send, browserErrors }) => {
  const member = await invite(page, browser, browserErrors);
  await saveScreenshots(member, 'no-workspace');
  await button(member, 'Create a workspace').click();
  await member.getByRole('textbox', { name: 'Name' }).fill('mine');
  await button(member, 'Create').click();
  await expect(composer(member)).toBeVisible();

  const gate = new Gate();
  model.reply({ text: ['Working', gate, ' on it.'] }, { text: 'As you both wish.' });
  await send('From the admin');
  const allow = async (role: string) => {
    await button(page, 'Share').click();
    await page.getByRole('radiogroup', { name: 'Member' }).getByRole('radio', { name: role }).check();
    await saveScreenshots(page, 'share');
    await page.keyboard.press('Escape');
  };
  await allow('Watch');
  await sidebar(member).getByRole('link', { name: 'From the admin' }).click();
  await expect(turn(member, 1)).toContainText('Working');
  gate.release();
  await expect(turn(member, 1)).toContainText('Working on it.');
  await expect(composer(member)).toHaveCount(0);
  await expectAccessible(member);
  await saveScreenshots(member, 'viewer');

  await allow('Take part');
  await composer(member).fill('From the member');
  await composer(member).press('Enter');
  await expect(page.getByRole('article')).toHaveText([/^AdminFrom the admin/, /^MemberFrom the member.*As you both wish/s]);
  await expect(member.getByText('Workspace access')).toBeVisible();
  await expect(button(member, /^(Model:|Permission:|Plan mode)/)).toHaveCount(0);
  await expectAccessible(member);
  await saveScreenshots(member, 'participant');

  const shared = member.url();
  await button(turn(member, 1), 'Branch').click();
  await member.getByRole('menuitem', { name: 'mine' }).click();
  await expect(button(turn(member, 1), 'Rerun')).toBeVisible();
  await member.goto(shared);
  browserErrors.allow(/status of 404/);
  await allow('No access');
  await expect(member.getByRole('heading', { name: 'Session not found' })).toBeVisible();
  await member.context().close();
});

test('an admin sees usage, sets a limit, and disables a member', async ({ page, browser, send, browserErrors }) => {
  await send('Count this');
  await expect(button(turn(page, 1), 'Rerun')).toBeVisible();
  const member = await invite(page, browser, browserErrors);

  await openSettings(page, 'Usage');
  await expect(page.getByRole('img', { name: 'Tokens per day' })).toBeVisible();
  await expect(page.getByRole('rowheader')).toContainText('Admin');
  await saveScreenshots(page, 'usage');
  await page.getByRole('spinbutton', { name: 'Monthly token limit of Member' }).fill('50000');
  await page.keyboard.press('Tab');
  await openSettings(member, 'Usage');
  await expect(member.getByText('0 of your 50k tokens')).toBeVisible();
  await expect(button(member, 'Team')).toHaveCount(0);
  await expectAccessible(page);
  await saveScreenshots(page, 'members');

  browserErrors.allow(SHUT_OUT);
  await button(page, 'Manage Member').click();
  await page.getByRole('menuitem', { name: 'Disable' }).click();
  await expect(member.getByRole('heading', { name: 'Sign in to Switchback' })).toBeVisible();
  await member.context().close();
});

test('a member sees MCP servers and skills before there is any workspace', async ({ page, browser, browserErrors }) => {
  const member = await invite(page, browser, browserErrors);
  await openSettings(page, 'MCP servers');
  await button(page, 'Add servers').click();
  await page.getByLabel('Paste the mcpServers JSON').fill('"files": {"command": "ls ${workspaceFolder}"}');
  await page.getByRole('button', { name: 'Add', exact: true }).click();
  await expect(page.getByRole('list', { name: 'MCP servers' })).toContainText('files');

  await openSettings(member, 'MCP servers');
  await expect(member.getByRole('list', { name: 'MCP servers' })).toContainText('Needs a workspace');
  await button(member.getByRole('dialog'), 'Skills').click();
  await expect(member.getByText('skills/NAME/SKILL.md')).toBeVisible();
});
