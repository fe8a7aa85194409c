import type { Page } from '@playwright/test';
import type { Reply } from '../model/reply.ts';
import { expect, expectAccessible, saveScreenshots, test } from '../support/fixtures.ts';
import { button, composer } from '../support/page.ts';

const QUESTIONS = {
  single: {
    header: 'Runtime',
    question: 'Which **runtime** does this ship on?',
    options: [
      { label: 'Node 20 (recommended)', description: 'Matches the `ci` image.' },
      { label: 'Bun', description: 'Faster to boot.' },
    ],
  },
  multi: {
    question: 'Which surfaces need {color:red}the rewrite{/color}?',
    multi_select: true,
    options: [{ label: 'Web（推荐）' }, { label: 'CLI' }, { label: 'API' }],
  },
  boolean: { question: 'Ship it behind this flag?\n\n```rust\nlet on = true;\n```', kind: 'boolean' },
  compare: {
    question: 'Which reads better?',
    kind: 'compare',
    compare: {
      left: { title: 'A loop', text: '```python\nfor x in xs:\n    total += x\n```' },
      right: { title: 'A call', text: '```python\ntotal = sum(xs)\n```' },
    },
  },
  open: { header: 'Notes', question: 'Anything for the changelog?' },
};
type Kind = keyof typeof QUESTIONS;
const KINDS = Object.keys(QUESTIONS) as Kind[];

const ANSWERS: Record<Kind, object> = {
  single: { selected: ['Node 20 (recommended)'] },
  multi: { selected: ['Web（推荐）', 'API'], custom: 'Desktop' },
  boolean: { selected: ['no'] },
  compare: { selected: ['right'] },
  open: { selected: [], custom: 'Line one\nLine two' },
};

const asking = (mode: string, kinds = KINDS): Reply => ({
  calls: [['do_a_survey', { mode, questions: kinds.map((id) => ({ id, ...QUESTIONS[id] })) }]],
});
const recap = (page: Page) => page.locator('.survey-recap');

async function answer(page: Page, kind: Kind): Promise<void> {
  if (kind === 'single') await page.getByRole('radio', { name: 'Node 20' }).check();
  if (kind === 'boolean') await page.getByRole('radio', { name: 'No', exact: true }).check();
  if (kind === 'compare') await page.getByRole('radio', { name: 'A call' }).check();
  if (kind === 'open') await page.getByRole('textbox', { name: 'changelog' }).fill('Line one\nLine two');
  if (kind === 'multi') {
    for (const name of ['API', 'Web']) await page.getByRole('checkbox', { name }).check();
    await page.getByRole('group', { name: 'surfaces' }).getByRole('textbox', { name: 'Other' }).fill('Desktop');
  }
}

/** As it stands in the text of a request. */
const result = (answers: object[]) => JSON.stringify({ answers });
const getRequestText = (request?: { text: string }) => request?.text ?? '';

for (const mode of ['inline', 'overlay', 'grid']) {
  for (const tag of ['', ' @phone']) {
    test(`${mode} takes every type of question${tag}`, async ({ page, model, send, isMobile }) => {
      model.reply(asking(mode), { text: 'Thanks.' });
      await send('Ask me');
      await expect(page.getByText('does this ship on?')).toBeInViewport();
      for (const kind of KINDS) await answer(page, kind);
      await expect(page.getByText('5 of 5 answered').last()).toBeVisible();
      await expect(page.getByRole('dialog')).toHaveCount(mode === 'inline' ? 0 : 1);
      await expect(button(page, 'Submit')).toBeInViewport();
      if (isMobile) {
        const [left, right] = await Promise.all([0, 1].map((at) => page.locator('.compare > .option').nth(at).boundingBox()));
        expect(left?.x === right?.x).toBe(mode !== 'grid');
      } else {
        await expectAccessible(page);
        await saveScreenshots(page, `survey-${mode}`);
      }
      await button(page, 'Submit').click();

      await expect(page.getByText('Thanks.')).toBeVisible();
      expect(getRequestText(model.requests[1])).toContain(result(KINDS.map((id) => ({ id, ...ANSWERS[id] }))));
      await expect(recap(page).getByRole('definition')).toHaveText(['Node 20', 'WebAPIDesktop', 'No', 'A call', 'Line one Line two']);
      if (mode === 'inline' && !isMobile) await saveScreenshots(page, 'survey-recap');
    });
  }
}

test('compact takes each type of question', async ({ page, model, send }) => {
  model.reply(...KINDS.map((kind) => asking('compact', [kind])), { text: 'Thanks.' });
  await send('Ask me');
  for (const [index, id] of KINDS.entries()) {
    await answer(page, id);
    if (index === 0) await saveScreenshots(page, 'survey-compact');
    await button(page, 'Submit').click();
    await expect(recap(page)).toHaveCount(index + 1);
  }
  await expect(page.getByText('Thanks.')).toBeVisible();
  for (const id of KINDS) expect(getRequestText(model.requests[5])).toContain(result([{ id, ...ANSWERS[id] }]));
});

test('text is Markdown with colour, a mark becomes a badge, and the language follows at once', async ({ page, model, send }) => {
  model.reply(asking('inline'), { text: 'Thanks.' });
  await send('Ask me');
  const survey = page.getByRole('region', { name: 'Survey' });
  await expect(survey.locator('strong')).toHaveText('runtime');
  await expect(survey.locator('.question-text pre span').first()).toHaveText('let');
  await expect(survey.getByText('Recommended', { exact: true })).toHaveCount(2);
  await expect(survey).not.toContainText(/\(recommended\)|（推荐）|\{color/);
  await expect(survey.locator('.single .option-seat')).toHaveText(['1', '2']);
  await expect(survey.locator('.boolean .option-seat').first()).toBeHidden();
  const coloured = survey.getByText('the rewrite', { exact: true });
  await expect(coloured).toHaveCSS('display', 'inline');
  await expect(coloured).not.toHaveCSS('color', await coloured.locator('..').evaluate((node) => getComputedStyle(node).color));

  await answer(page, 'boolean');
  await button(page, 'Settings').click();
  await page.getByRole('dialog').getByText('中文').click();
  await page.keyboard.press('Escape');
  await expect(page.getByRole('radio', { name: '否' })).toBeChecked();
  await saveScreenshots(page, 'survey-zh');
  await button(page, '提交').click();
  await expect(page.getByText('Thanks.')).toBeVisible();
  expect(getRequestText(model.requests[1])).toContain('{"id":"boolean","selected":["no"]}');
});

test('number keys pick and move on, and Enter never sends open questions', async ({ page, model, send }) => {
  model.reply(asking('inline', ['single', 'boolean', 'multi']), { text: 'Thanks.' });
  await send('Ask me');
  await expect(page.getByRole('region', { name: 'Survey' })).toBeFocused();
  for (const key of ['2', 'Enter', '1', '3', '2', '3']) await page.keyboard.press(key);
  await expect(page.getByText('3 of 3 answered')).toBeVisible();
  await page.keyboard.press('Enter');
  await expect(recap(page).getByRole('definition')).toHaveText(['Bun', 'Yes', 'CLI']);
});

test('skip and restore, and one click for the recommended options', async ({ page, model, send }) => {
  model.reply(asking('inline'), { text: 'Thanks.' });
  await send('Ask me');
  await answer(page, 'boolean');
  await answer(page, 'compare');
  for (const name of ['Skip question 3', 'Skip question 4', 'Restore question 3']) await button(page, name).click();
  await expect(page.getByRole('radio', { name: 'A call' })).toBeDisabled();
  await button(page, 'Accept recommended').click();
  await button(page, 'Submit').click();
  await expect(recap(page).getByRole('definition')).toHaveText(['Node 20', 'Web', 'No', 'Skipped', 'Skipped']);
});

test('Escape and the mask only fold a modal, focus stays inside it, and cancelling tells the model', async ({ page, model, send }) => {
  model.reply(asking('overlay'), { text: 'Never mind.' });
  await send('Ask me');
  const dialog = page.getByRole('dialog');
  await answer(page, 'compare');
  expect((await dialog.boundingBox())?.width).toBe(1180);
  await composer(page).focus();
  await expect(dialog.locator(':focus')).toHaveCount(1);

  await page.keyboard.press('Escape');
  await expect(dialog).toHaveCount(0);
  await expect(page.getByText('5 questions for you · 1 of 5 answered')).toBeVisible();
  await button(page, 'Open survey').click();
  await page.mouse.click(5, 5);
  await button(page, 'Open survey').click();
  await expect(page.getByRole('radio', { name: 'A call' })).toBeChecked();
  expect(model.requests).toHaveLength(1);

  await button(page, 'Cancel survey').click();
  await expect(page.getByText('Never mind.')).toBeVisible();
  expect(getRequestText(model.requests[1])).toContain('cancelled');
});

test('a grid of 100 has equal cards, each with a skip, and only inline text', async ({ page, model, send }) => {
  const short = Array.from({ length: 98 }, (_, at) => ({ id: `q${at}`, question: `Keep feature ${at}?`, kind: 'boolean' }));
  const questions = [{ id: 'code', ...QUESTIONS.boolean }, { id: 'long', kind: 'boolean', question: 'A long one. '.repeat(200) }, ...short];
  model.reply({ calls: [['do_a_survey', { mode: 'grid', questions }]] }, { text: 'Thanks.' });
  await send('Ask me');
  const cards = page.locator('.survey-grid .question');
  await expect(cards.getByRole('button', { name: /^Skip question/ })).toHaveCount(100);
  const sizes = await cards.evaluateAll((all) => all.map((card) => `${card.clientWidth}x${card.clientHeight}`));
  expect(new Set(sizes).size).toBe(1);
  expect((await cards.first().boundingBox())?.height).toBeLessThan(220);
  await expect(cards.locator('pre')).toHaveCount(0);
  await expect(cards.locator('code')).toHaveText('let on = true;');
  await saveScreenshots(page, 'survey-100');
});

test('half-filled answers survive a reload and a crash, and the first submit wins', async ({ page, model, send, server, context }) => {
  model.reply(asking('inline'), { text: 'Thanks.' });
  await send('Ask me');
  await answer(page, 'multi');
  await server.kill();
  await server.restart();
  await page.reload();
  await expect(page.getByRole('checkbox', { name: 'API' })).toBeChecked();
  await expect(page.getByRole('textbox', { name: 'Other' }).last()).toHaveValue('Desktop');

  const other = await context.newPage();
  await other.goto(page.url());
  await answer(other, 'boolean');
  await button(other, 'Submit').click();
  await expect(recap(page).getByRole('definition').nth(2)).toHaveText('No');
  await expect(button(page, 'Submit')).toHaveCount(0);
});

test('after a timeout the answers so far can be sent as a message', async ({ page, model, send, api }) => {
  model.reply(asking('inline'), { text: 'Noted.' }, asking('compact', ['open']), { text: 'No answer.' });
  await send('Ask me');
  await answer(page, 'single');
  await button(page, 'Stop').click();
  await button(page, 'Send my answers as a message').click();
  await expect(page.getByText('Noted.')).toBeVisible();
  expect(getRequestText(model.requests[1])).toContain('does this ship on? → Node 20');

  await api.call('PUT', '/api/settings', { survey_timeout_secs: 1 });
  await send('Again');
  await expect(page.getByText('The survey timed out.')).toBeVisible();
  await expect(page.getByText('No answer.')).toBeVisible();
  await expectAccessible(page);
  await saveScreenshots(page, 'survey-timeout');
});

test('a tall survey after a streamed reply starts at its first question, and the view follows again once it is sent', async ({ page, model, send }) => {
  const filler = 'A line of the reply.\n\n'.repeat(40);
  model.reply({ ...asking('inline'), text: filler, chunk: 200, rate: 100 }, { text: `${filler}The end.` });
  await send('Ask me');
  await expect(page.getByText('does this ship on?')).toBeInViewport({ ratio: 1 });
  await composer(page).fill('A draft\nthat makes\nthe composer grow');
  await expect(page.getByText('does this ship on?')).toBeInViewport({ ratio: 1 });
  await button(page, 'Submit').click();
  await expect(page.getByText('The end.')).toBeInViewport();
});
