// Replies as the page draws them, while they stream and afterwards.
import type { Page } from '@playwright/test';
import { expect, expectAccessible, Gate, saveScreenshots, test } from '../support/fixtures.ts';
import { button, turn } from '../support/page.ts';

/** Where a long reply is cut into parts depends on how it arrived. */
const drawn = (page: Page) =>
  page.locator('.reply .markdown').evaluateAll((parts) => parts.map((part) => part.innerHTML).join(''));

const SAMPLE = `# Plan

Some **bold**, \`code\`, 中文 and 🎉, with {color:red}a red run{/color} and $x^2$.

- [x] done
- [ ] open
  1. nested
  2. list

> A quote
> in two lines

| name | size |
| --- | --: |
| a | 1 |
| b | 22 |

\`\`\`rust
fn main() {
    println!("hi"); // greet
}
\`\`\`

The end.`;

test('a reply streamed in tiny pieces comes out as it does after a reload', async ({ page, api, model }) => {
  model.reply({ text: SAMPLE, chunk: 2, rate: 100 });
  const session = await api.createSession();
  await page.goto(`/s/${session}`);
  await expect(page.getByText('Nothing here yet')).toBeVisible();
  await api.runTurn(session, 'Show me');
  await expect(page.locator('.turn-figures')).toBeVisible();
  const streamed = await drawn(page);

  await page.reload();
  await expect(page.getByRole('cell', { name: '22' })).toBeVisible();
  expect(await drawn(page)).toBe(streamed);
  const colour = (text: string) => page.getByText(text).evaluate((run) => getComputedStyle(run).color);
  expect(await colour('a red run')).not.toBe(await colour('The end.'));
  await expectAccessible(page);
  await saveScreenshots(page, 'markdown');
});

test('a long reply that is cut into parts loses nothing, also when joined midway', async ({ page, send }) => {
  await send('mock:long kb=12 rate=1000 tag=LONG');
  await expect(page.locator('.reply .markdown').nth(1)).toBeAttached();
  await page.reload();
  await expect(page.getByText('END-LONG')).toBeInViewport();
  await expect(page.locator('.turn-figures')).toBeVisible();
  const streamed = await drawn(page);
  await page.reload();
  await expect(page.getByText('END-LONG')).toBeInViewport();
  expect(await drawn(page)).toBe(streamed);
});

test('a selection survives as its paragraph grows, ends and is followed', async ({ page, model, send }) => {
  const [grow, end] = [new Gate(), new Gate()];
  model.reply({ text: ['Keep 🎉 this selected', grow, ' while **more** arrives', end, '.\n\nAnother paragraph.'] });
  await send('Go');
  await page.getByText('this selected').evaluate(({ firstChild: text }) => {
    if (text) getSelection()?.setBaseAndExtent(text, 5, text, 12);
  });
  grow.release();
  await expect(turn(page, 1)).toContainText('more arrives');
  end.release();
  await expect(page.locator('.turn-figures')).toBeVisible();
  expect(await page.evaluate(() => getSelection()?.toString())).toBe('🎉 this');
});

for (const secure of [true, false]) {
  test(`code is highlighted while it streams, and is copied ${secure ? 'on localhost' : 'on plain http'}`, async ({
    page,
    context,
    model,
    send,
  }) => {
    await context.grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.evaluate((value) => void Object.defineProperty(window, 'isSecureContext', { value }), secure);
    const gate = new Gate();
    model.reply({ text: ['```python\ndef add(a, b):\n', gate, '    return a < b\n```'] });
    await send('Code');
    await expect(page.locator('.code-block code span').getByText('def')).toBeVisible();
    gate.release();
    await expect(page.locator('.turn-figures')).toBeVisible();
    await button(page, 'Copy code').click();
    await expect(button(page, 'Copied')).toBeVisible();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('def add(a, b):\n    return a < b');
  });
}

test('markup in a prompt or a reply stays text, and an image is never fetched', async ({ page, model, send }) => {
  const requested: string[] = [];
  page.on('request', (request) => requested.push(request.url()));
  const markup = `<img src="${model.url}/raw.png"><script>document.title = "ran"</script>`;
  model.reply({ text: `${markup}\n\n![a picture](${model.url}/picture.png) [a script](javascript:void(0)) Done.` });
  await send(markup);
  await expect(turn(page, 1)).toContainText('Done.');

  await expect(turn(page, 1).getByText(markup)).toHaveCount(2);
  await expect(turn(page, 1).locator('img, script')).toHaveCount(0);
  await expect(turn(page, 1).getByRole('link', { name: 'a picture' })).toBeVisible();
  await expect(turn(page, 1).getByRole('link', { name: 'a script' })).toHaveCount(0);
  expect(requested.filter((url) => url.endsWith('.png'))).toEqual([]);
});

test('long code grows in parts, which look and select as one', async ({ page, api, model }) => {
  const lines = Array.from({ length: 400 }, (_, n) => (n % 7 ? `let value_${n} = "${n}"; // note\n` : '\n'));
  const gate = new Gate();
  model.reply({ text: [`\`\`\`rust\nfirst\n${lines.slice(0, 200).join('')}`, gate, `${lines.slice(200).join('')}\`\`\`\n\nEnd.`], chunk: 90, rate: 200 });
  const session = await api.createSession();
  await page.goto(`/s/${session}`);
  await expect(page.getByText('Nothing here yet')).toBeVisible();
  await api.prompt(session, 'Write');
  const code = page.locator('.reply pre');
  await expect(code).toContainText('value_199');
  gate.release();
  await expect(page.locator('.turn-figures')).toBeVisible();
  const look = () =>
    code.evaluate((pre) => {
      getSelection()?.selectAllChildren(pre);
      return { selected: getSelection()?.toString().trim(), height: Math.round(pre.getBoundingClientRect().height) };
    });
  expect(await code.locator('.code-part').count()).toBeGreaterThan(0);
  const streamed = await look();

  await page.reload();
  expect(streamed).toEqual(await look());
  expect(streamed.selected).toBe(`first\n${lines.join('')}`.trim());
});
