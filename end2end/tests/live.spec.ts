// Catching up: reloads, second tabs, dropped connections and restarts.
import type { Page, Route, WebSocketRoute } from '@playwright/test';
import { expect, expectAccessible, Gate, saveScreenshots, test } from '../support/fixtures.ts';
import { button, composer, getSessionId, sidebar, turn } from '../support/page.ts';

const reply = (page: Page, number = 1) => turn(page, number).locator('.reply');

/** Stands between the page and its server. Reloads the page. */
async function interpose(page: Page) {
  const wire = { sockets: [] as WebSocketRoute[], refuses: false, silenced: new Set<WebSocketRoute>() };
  await page.routeWebSocket(/api\/socket/, async (socket) => {
    if (wire.refuses) return socket.close();
    wire.sockets.push(socket);
    socket.connectToServer().onMessage((message) => wire.silenced.has(socket) || socket.send(message));
  });
  await page.reload();
  return wire;
}

test('a reload and a second tab join a stream with no gap or repeat', async ({ page, context, model, send }) => {
  const [first, second] = [new Gate(), new Gate()];
  model.reply({ text: ['One.\n\n```js\nlet two', first, ' = 2;\nlet three', second, ' = 3;\n```\n\nFour.'] });
  await send('Count');
  await expect(reply(page)).toContainText('let two');
  await page.reload();
  await expect(reply(page)).toContainText('let two');
  first.release();
  const other = await context.newPage();
  await other.goto(page.url());
  await expect(reply(other)).toContainText('let three');
  second.release();
  for (const tab of [page, other]) await expect(reply(tab)).toHaveText(/^One\.\s*js\s*let two = 2;\slet three = 3;\s*Four\.\s*$/);
});

test('a dropped connection shows, then catches up and leaves open folds open', async ({ page, api, model, send }) => {
  const wire = await interpose(page);
  const [away, back] = [new Gate(), new Gate()];
  model.reply({ reasoning: 'Hmm.', text: ['- one\n- two', away, '\n- three', back, '\n- four'] });
  await send('List');
  await expect(reply(page)).toContainText('two');
  await button(page, 'Thought it through').click();

  wire.refuses = true;
  await wire.sockets.at(-1)?.close();
  await expect(page.getByRole('alert')).toContainText('Connection lost');
  await expect(turn(page, 1)).not.toContainText('Working');
  await expectAccessible(page);
  await saveScreenshots(page, 'offline');
  away.release();
  await api.createSession({ title: 'Made meanwhile' });

  wire.refuses = false;
  await expect(reply(page)).toContainText('three');
  back.release();
  await expect(reply(page).getByRole('listitem')).toHaveText(['one', 'two', 'three', 'four']);
  await expect(button(page, 'Thought it through')).toHaveAttribute('aria-expanded', 'true');
  await expect(sidebar(page).getByRole('link', { name: 'Made meanwhile' })).toBeVisible();
  await expect(page.getByRole('alert')).toBeHidden();
});

test('a connection that died in silence is replaced when the tab comes back', async ({ page, api, send }) => {
  const wire = await interpose(page);
  await send('First');
  await expect(page.locator('.turn-figures')).toBeVisible();
  for (const socket of wire.sockets) wire.silenced.add(socket);
  const session = getSessionId(page);
  // More turns than a first sync holds.
  for (let number = 2; number <= 14; number++) await api.runTurn(session, `Prompt ${number}`);

  await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));
  await expect(turn(page, 14)).toContainText('Hello from the mock model.');
  const numbers = await page.locator('.turn').evaluateAll((turns) => turns.map((each) => Number(each.dataset.turn)));
  expect(numbers).toEqual(numbers.map((_, index) => 15 - numbers.length + index));
  await expect(page.getByRole('alert')).toBeHidden();
});

test('a page that is told of dropped news lists its sessions anew', async ({ page, api }) => {
  const session = await api.createSession({ title: 'Put away' });
  await api.call('PATCH', `/api/sessions/${session}`, { archived: true });
  const wire = await interpose(page);
  await button(page, 'Archived sessions').click();
  await expect(page.getByRole('link', { name: 'Put away' })).toBeVisible();
  await expect.poll(() => wire.sockets).not.toHaveLength(0);
  for (const socket of wire.sockets) wire.silenced.add(socket);
  await api.call('DELETE', `/api/sessions/${session}`);
  wire.sockets.at(-1)?.send('"missed"');
  await expect(page.getByText('Nothing is archived.')).toBeVisible();
});

test('a prompt whose reply was lost is sent again, and runs once', async ({ page, api, send, browserErrors }) => {
  browserErrors.allow(/net::ERR_/);
  const session = await api.createSession();
  await page.goto(`/s/${session}`);
  const loseReply = async (route: Route) => {
    await route.fetch();
    await route.abort();
  };
  await page.route('**/prompts', loseReply, { times: 1 });
  const repeated = page.waitForResponse('**/prompts');
  await send('Once');
  expect((await repeated).status()).toBe(202);
  await send('Twice');
  await expect(turn(page, 2)).toContainText('Twice');
});

test('after a crash the partial reply is there, and the turn can be continued', async ({ page, server, model, send, api }) => {
  model.reply({ text: ['Half of', ...Array.from({ length: 40 }, () => ' it'), new Gate()], rate: 40 });
  await send('Write');
  await expect(reply(page)).toHaveText(/^Half of( it){40}\s*$/);
  await composer(page).fill('a draft');

  await server.kill();
  await expect(page.getByRole('alert')).toContainText('Connection lost');
  await server.start();
  await expect(turn(page, 1)).toContainText('interrupted');
  await expect(reply(page)).toContainText('Half of');
  await expect(composer(page)).toHaveValue('a draft');
  await button(page, 'Continue').click();
  await expect(reply(page, 2)).toHaveText('Hello from the mock model.');
  expect((await api.listTurns(getSessionId(page))).map(({ status }) => status)[0]).toBe('interrupted');
});

test('a session deleted elsewhere goes from this tab too', async ({ page, api }) => {
  const session = await api.createSession({ title: 'Brief' });
  await page.goto(`/s/${session}`);
  await expect(page.getByRole('heading', { name: 'Brief' })).toBeVisible();
  await api.call('DELETE', `/api/sessions/${session}`);
  await expect(page.getByRole('heading', { name: 'Session not found' })).toBeVisible();
  await expect(page.getByText('Brief')).toBeHidden();
});
