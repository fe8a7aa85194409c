import type { Page } from '@playwright/test';
import { chooseLanguage, test as base, expect } from '../support/fixtures.ts';
import { IdentityProvider } from '../support/identity-provider.ts';
import { button, sidebar } from '../support/page.ts';

const test = base.extend<{ identity: IdentityProvider; open: boolean }>({
  open: [false, { option: true }],
  identity: async ({}, use) => {
    const identity = new IdentityProvider();
    await identity.start();
    await use(identity);
    identity.close();
  },
  serverEnv: ({ identity, open }, use) =>
    use({ ...identity.serverEnv, SWITCHBACK_TEAM: '1', SWITCHBACK_TOKEN: '', SWITCHBACK_OIDC_OPEN: `${open}` }),
});
test.use({ signedIn: false, startAt: null });

/** As in a fresh browser. */
async function signOn(page: Page, identity: IdentityProvider, account: string, from = '/'): Promise<void> {
  await page.goto('about:blank');
  await page.context().clearCookies();
  identity.account = account;
  await page.goto(from);
  await page.getByRole('link', { name: 'Use single sign-on' }).click();
}

async function whoIs(page: Page): Promise<[string, boolean]> {
  await expect(sidebar(page)).toBeVisible();
  const { account } = await (await page.request.get('/api/bootstrap')).json();
  return [account.user.name, account.admin];
}

test.beforeEach(async ({ page, server, identity }) => {
  identity.serve(server.url);
  await signOn(page, identity, 'first', /http\S+invite=\S+/.exec(server.log)?.[0]);
  expect(await whoIs(page)).toEqual(['first-user', true]);
});

test('an identity needs an invitation once, and then signs in by itself', async ({ page, identity }) => {
  const { secret } = await (await page.request.post('/api/team/invites')).json();

  await signOn(page, identity, 'second');
  await expect(page.getByRole('alert')).toContainText('Ask an admin for an invitation');
  await signOn(page, identity, 'second', `/?invite=${secret}`);
  expect(await whoIs(page)).toEqual(['second-user', false]);
  await signOn(page, identity, 'first');
  expect(await whoIs(page)).toEqual(['first-user', true]);
});

test('a password account links an identity', async ({ page, identity }) => {
  const { secret } = await (await page.request.post('/api/team/invites')).json();
  await page.context().clearCookies();
  await page.request.post('/api/auth/join', { data: { code: secret, name: 'Member', password: 'correct horse battery' } });
  await page.reload();
  identity.account = 'second';
  await button(page, 'Settings').click();
  await page.getByRole('link', { name: 'Link single sign-on' }).click();
  await expect(page.getByRole('dialog')).toHaveCount(0);
  await whoIs(page);

  await signOn(page, identity, 'second');
  expect(await whoIs(page)).toEqual(['Member', false]);
});

test('a return that this browser did not start is refused', async ({ page }) => {
  await page.context().clearCookies();
  await page.goto('/api/auth/oidc/callback?state=a&code=b');
  await expect(page.getByRole('alert')).toContainText('not started in this browser');
  await chooseLanguage(page, 'zh');
  await expect(page.getByRole('alert')).toContainText('单点登录失败：登录不是在此浏览器中发起的，或已超时。');
});

test.describe('when open to all whom the provider knows', () => {
  test.use({ open: true });

  test('a new identity becomes a member', async ({ page, identity }) => {
    await signOn(page, identity, 'second');
    expect(await whoIs(page)).toEqual(['second-user', false]);
  });
});
