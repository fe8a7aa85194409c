// The view follows a stream only from the bottom, and nothing moves under the reader.
import { expect, Gate, test } from '../support/fixtures.ts';
import { button, getDistanceToBottom, transcript, turn } from '../support/page.ts';

const paragraphs = (name: string) => Array.from({ length: 50 }, (_, index) => `${name} ${index + 1}.\n\n`).join('');

test('the view follows a stream until the reader scrolls up', async ({ page, model, send }) => {
  const [second, third] = [new Gate(), new Gate()];
  model.reply({ text: [paragraphs('First'), second, paragraphs('Second'), third, paragraphs('Third')] });
  await send('Write a lot');
  await expect(page.getByText('First 50.')).toBeInViewport();
  await expect(button(page, 'Jump to latest')).toBeHidden();

  await transcript(page).evaluate((view) => view.scrollBy(0, -300));
  await expect(button(page, 'Jump to latest')).toBeVisible();
  const place = await page.getByText('First 35.').boundingBox();
  second.release();
  await expect(page.getByText('Second 50.')).toBeAttached();
  expect(await page.getByText('First 35.').boundingBox()).toEqual(place);

  await button(page, 'Jump to latest').click();
  third.release();
  await expect(page.getByText('Third 50.')).toBeInViewport();

  await transcript(page).evaluate((view) => view.scrollTo(0, 0));
  await expect(button(page, 'Jump to latest')).toBeVisible();
  await send('Thanks');
  await expect(page.getByText('Hello from the mock model.')).toBeInViewport();
});

test('a fold that is opened at the bottom stays where it was', async ({ page, api, model }) => {
  model.reply({ text: paragraphs('Before') }, { reasoning: paragraphs('Thought'), text: 'Short.' });
  const session = await api.createSession();
  for (const prompt of ['One', 'Two']) await api.runTurn(session, prompt);
  await page.goto(`/s/${session}`);
  await expect(page.getByText('Short.')).toBeInViewport();
  const fold = button(page, 'Thought it through');
  const place = await fold.boundingBox();
  await fold.click();
  await page.getByRole('button', { name: /^Thinking/ }).click();
  await expect(button(page, 'Jump to latest')).toBeVisible();
  expect(await fold.boundingBox()).toEqual(place);
});

test('older turns load on the way up, without a jump', async ({ page, api, browserErrors }) => {
  browserErrors.allow(/net::ERR_/);
  const session = await api.createSession();
  for (let number = 1; number <= 15; number++) await api.runTurn(session, `Prompt ${number} mock:long kb=1`);
  await page.goto(`/s/${session}`);
  await expect(turn(page, 15)).toBeInViewport();
  await expect.poll(() => getDistanceToBottom(page)).toBeLessThanOrEqual(1);
  await expect(page.locator('.turn'), 'one screenful').toHaveCount(2);

  const gate = new Gate();
  await page.route('**/turns?before=14*', (route) => gate.released.then(() => route.continue()));
  await transcript(page).evaluate((view) => view.scrollTo(0, 0));
  await expect(transcript(page).getByRole('img', { name: 'Loading' })).toBeVisible();
  const top = async () => Math.round((await turn(page, 14).boundingBox())?.y ?? Number.NaN);
  const place = await top();
  gate.release();
  await expect(page.locator('.turn')).toHaveCount(12);
  await expect(page.getByText('Prompt 13 ')).toBeVisible();
  await expect.poll(top).toBe(place);

  await page.route('**/turns?before=4*', (route) => route.abort(), { times: 1 });
  await transcript(page).evaluate((view) => view.scrollTo(0, 0));
  await expect(page.getByText('Earlier turns could not be loaded.')).toBeVisible();
  await button(page, 'Show earlier turns').click();
  await expect(page.locator('.turn')).toHaveCount(15);
  await expect(button(page, 'Show earlier turns')).toBeHidden();
});

test('turns far from the view keep only their height, and come back', async ({ page, api }) => {
  const session = await api.createSession();
  for (let number = 1; number < 80; number++) await api.prompt(session, `Prompt ${number}.`);
  await page.goto(`/s/${session}`);
  await api.prompt(session, 'Prompt 80.');
  await expect(turn(page, 80)).toContainText('Hello', { timeout: 40_000 });
  await page.reload();
  const height = async (number: number) => Math.round((await turn(page, number).boundingBox())?.height ?? 0);
  await expect(button(turn(page, 78), 'Rerun')).toBeAttached();
  await expect(turn(page, 78)).toHaveClass(/measured/);
  const drawn = await height(78);

  await expect(async () => {
    await transcript(page).evaluate((view) => view.scrollTo(0, 0));
    await expect(page.getByText('Prompt 1.')).toBeInViewport({ timeout: 300 });
  }).toPass({ intervals: [0] });
  await expect(turn(page, 78)).toBeEmpty();
  expect(await height(78)).toBe(drawn);

  await button(page, 'Jump to latest').click();
  await expect(page.getByText('Prompt 78.')).toBeVisible();
  await expect(turn(page, 80)).toBeInViewport();
  await expect(turn(page, 1)).toBeEmpty();
});
