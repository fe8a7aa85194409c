import { expect, test } from '../support/fixtures.ts';
import { button } from '../support/page.ts';

test.use({ files: { 'greet.txt': 'Hello, wrold\n' } });

for (const tag of ['', ' @phone']) {
  test(`prompt, tools, survey, chip, rerun and restart${tag}`, async ({ page, model, send, server, workspace }) => {
    model.reply(
      { reasoning: 'A typo.', calls: [['read', { path: 'greet.txt' }]] },
      { calls: [['edit', { path: 'greet.txt', old_text: 'wrold', new_text: 'world' }]] },
      { calls: [['do_a_survey', { mode: 'compact', questions: [{ id: 'a', kind: 'boolean', question: 'Add a mark?' }] }]] },
      { text: 'Fixed the **typo**.', calls: [['suggest_actions', { actions: [{ angle: 'standard', label: 'Explain it' }] }]] },
      { text: 'Two letters were swapped.' },
      { text: 'The o and the r were swapped.' },
    );
    await send('Fix the typo');
    await page.getByRole('radio', { name: 'No' }).check();
    await button(page, 'Submit').click();
    await button(page, /^Explain it/).click();
    await expect(page.getByText('Two letters were swapped.')).toBeVisible();
    await page.getByRole('article').last().getByRole('button', { name: 'Rerun' }).click();
    await expect(page.getByText('2/2')).toBeVisible();

    await server.restart();
    await page.reload();
    await expect(page.getByRole('article')).toHaveText([/Fix the typo.*Add a mark\?No.*Fixed the typo/s, /Explain it.*The o and the r/s]);
    expect(workspace.read('greet.txt')).toBe('Hello, world\n');
  });
}

test.describe('with no provider', () => {
  test.use({ provider: false });

  test('the tour reaches chips, every survey mode, a rerun and a restore', async ({ page }) => {
    await button(page, /tour/i).first().click();
    await expect(button(page, /^Ask me questions/)).toBeVisible();
    await expect(page.getByText('Fix the bug')).toHaveCount(0);
    await button(page, 'To-do · 3 of 3 done').click();
    await expect(page.getByText('Fix the bug')).toBeVisible();
    await button(page, /^Ask me questions/).click();
    for (let answered = 1; answered <= 4; answered++) {
      await button(page, 'Accept recommended').click();
      await button(page, 'Submit').click();
      await expect(page.locator('.survey-recap')).toHaveCount(answered);
    }
    await button(page, /^Take a wrong turn/).click();
    const last = page.getByRole('article', { name: 'Turn 3' });
    await last.getByRole('button', { name: 'Rerun' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Rerun' }).click();
    await expect(last).toContainText('2/2');
    await last.getByRole('button', { name: 'Restore to here' }).click();
    await button(page, 'Restore').click();
    await expect(page.getByText('Restored 2 files to before turn 3.')).toBeVisible();
  });
});
