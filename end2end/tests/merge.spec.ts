import type { Page } from '@playwright/test';
import { expect, expectAccessible, saveScreenshots, test } from '../support/fixtures.ts';
import { button, turn } from '../support/page.ts';

const buildConfig = (host: string, port: string, workers: string, level: string) =>
  `[server]\nhost = ${host}\n\n[network]\nport = ${port}\n\n[runtime]\nworkers = ${workers}\n\n[log]\nlevel = ${level}\n`;

const getDialog = (page: Page) => page.getByRole('dialog');

test.use({ startAt: null, files: { 'app.ini': buildConfig('localhost', '80', '1', 'info'), 'notes.md': 'Title\n\nBody\n' } });

for (const tag of ['', ' @phone']) {
  test(`overlaps are resolved per hunk, and the history brings back what was overwritten${tag}`, async ({ page, model, api, workspace, isMobile }) => {
    const session = await api.createSession({ title: 'Configuration' });
    const command = "sed -i 's/localhost/agent/; s/80/8080/; s/= 1/= 4/' app.ini; sed -i s/Title/Heading/ notes.md";
    model.reply({ calls: [['bash', { command }], ['bash', { command: 'sleep 600', background: true }]] }, { text: 'Configured.' });
    await api.runTurn(session, 'Configure the server');
    const edited = buildConfig('example.org', '9000', '4', 'debug');
    workspace.write('app.ini', edited);
    workspace.write('notes.md', 'Heading\n\nMy body\n');
    await page.goto(`/s/${session}`);
    const dialog = getDialog(page);

    const restoreButton = button(turn(page, 1), 'Restore to here');
    expect((await restoreButton.boundingBox())!.y).toBeLessThan((await page.getByText('Configured.').boundingBox())!.y);
    if (!isMobile) await saveScreenshots(page, 'prompt-actions');
    await restoreButton.click();
    await expect(dialog).toContainText(/1 running job is stopped first\s*sleep 600/);
    await expect(dialog).toContainText('Edits by you or another session are kept.');
    const chooseHunk = (line: string, name: RegExp) => dialog.getByRole('radiogroup', { name: line }).getByRole('radio', { name }).check();
    await chooseHunk('Line 2', /^Keep the edit/);
    await expect(button(dialog, 'Restore')).toBeDisabled();
    await expectAccessible(page);
    if (!isMobile) await saveScreenshots(page, 'conflict-hunks');
    await chooseHunk('Line 5', /^Restore these lines/);
    await button(dialog, 'Restore').click();
    await expect(page.getByText('Restored 2 files to before turn 1.')).toBeVisible();
    expect([workspace.read('app.ini'), workspace.read('notes.md')]).toEqual([buildConfig('example.org', '80', '1', 'debug'), 'Title\n\nMy body\n']);

    await page.goto(`/s/${await api.createSession({ title: 'Unrelated' })}`);
    await button(page.getByRole('main'), 'Session options').click();
    await page.getByRole('menuitem', { name: 'Restore history' }).click();
    const expandFile = async () => {
      for (const name of [/^2 (files|个文件)/, /app.ini/]) {
        const line = button(dialog, name);
        if ((await line.getAttribute('aria-expanded')) === 'false') await line.click();
      }
    };
    await expect(dialog).toContainText(/2 files\s*1 overwritten/);
    await expandFile();
    await expect(dialog).toContainText('port = 9000');
    await expectAccessible(page);
    if (!isMobile) await saveScreenshots(page, 'restore-history', expandFile);
    await button(dialog, 'Undo').click();
    await expect(dialog).toContainText('Other changes made since stay');
    await button(dialog, 'Undo restore').click();
    await expect(turn(page, 1)).toContainText('Configured.');
    expect(workspace.read('app.ini')).toBe(edited);
  });
}

test('changes of an unknown author are listed apart and need a choice', async ({ page, model, api, workspace }) => {
  const recorded = await api.createSession({ title: 'Unobserved' });
  model.reply({ calls: [['bash', { command: 'echo 1 > agent.txt; echo 2 > draft.txt; echo 3 > output.txt' }]] }, { text: 'Written.' });
  await api.runTurn(recorded, 'Write the files');
  await page.goto(`/s/${recorded}`);
  // The flag is set in an export, because whether the recorder sets it depends on the operating system.
  const original = await (await page.request.get(`/api/sessions/${recorded}/export?format=jsonl`)).text();
  const data = original.replaceAll(recorded, 'f'.repeat(recorded.length)).replaceAll(/("path":"(?:draft|output).txt"),"after"/g, '$1,"is_unattributed":true,"after"');
  const imported = await (await page.request.post('/api/imports', { data })).json();
  await page.goto(`/s/${imported.session_id}`);

  await button(turn(page, 1), 'Restore to here').click();
  const dialog = getDialog(page);
  const section = dialog.getByRole('region', { name: 'Author unknown' });
  await expect(section).toContainText(/draft.txt.*output.txt/s);
  await expect(section).not.toContainText('agent.txt');
  await expect(dialog).toContainText('2 files need a choice');
  await expectAccessible(page);
  await saveScreenshots(page, 'author-unknown');
  await button(section, 'Restore all').click();
  await section.getByRole('radiogroup', { name: 'draft.txt' }).getByRole('radio', { name: 'Keep' }).check();
  await button(dialog, 'Restore').click();
  await expect(dialog).toHaveCount(0);
  expect(['agent.txt', 'draft.txt', 'output.txt'].map((path) => workspace.exists(path))).toEqual([false, true, false]);
});
