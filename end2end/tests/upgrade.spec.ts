// The main job, on a data directory that an earlier release wrote: see server/tests/api/stored/generate_fixture.rs.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test as base } from '../support/fixtures.ts';
import { button, composer, sidebar, transcript, turn } from '../support/page.ts';

const ARCHIVE = path.join(import.meta.dirname, '../../server/tests/api/fixtures/format-1/sqlite.tar.gz');

// The server depends on `workspace`, so the data directory is in place before it starts.
const test = base.extend({
  workspace: async ({ workspace, root, model }, use) => {
    execFileSync('tar', ['--no-same-owner', '-xpzf', ARCHIVE], { cwd: root });
    // The workspace path and the model's port differ in each run, and checkpoints expire by age.
    const database = new DatabaseSync(path.join(root, 'data/switchback.db'));
    database.prepare('UPDATE workspaces SET path = ?').run(workspace.dir);
    database.prepare("UPDATE providers SET config = json_set(config, '$.base_url', ?)").run(model.url);
    database.prepare('UPDATE blob_holds SET created_at = ?').run(Date.now());
    database.close();
    await use(workspace);
  },
});

test.use({ provider: false });

test('format 1 sessions open, resume, restore a checkpoint and continue', async ({ page, model, send, workspace }) => {
  const openSession = (title: string) => sidebar(page).getByRole('link').filter({ has: page.getByText(title, { exact: true }) }).click();

  await test.step('an old session opens whole', async () => {
    // The row opens the version that was last used, which a restore created.
    await openSession('Stored');
    await page.getByRole('link', { name: /^from “Stored”/ }).click();
    await expect(turn(page, 5)).toContainText('Replaced.');
    await expect(turn(page, 4)).toContainText('No credit.');
    await transcript(page).evaluate((view) => view.scrollTo(0, 0));
    await expect(turn(page, 1)).toContainText('改好了');
    await expect(turn(page, 1)).toContainText('log.txt');
  });

  await test.step('the waiting approval is decided', async () => {
    model.reply('Written outside the sandbox.');
    await openSession('Approval');
    await button(page, 'Allow once').click();
    await expect(turn(page, 1)).toContainText('Written outside the sandbox.');
    expect(workspace.read('approved.txt')).toBe('approved\n');
  });

  await test.step('the waiting survey is answered, and the queued prompt runs', async () => {
    model.reply('Formatted in euros.', 'Test added.');
    await openSession('Survey');
    await page.getByRole('radio', { name: 'Euros' }).check();
    await button(page, 'Submit').click();
    await expect(turn(page, 3)).toContainText('Formatted in euros.');
    await expect(turn(page, 4)).toContainText('Test added.');
    expect(model.requests[1]?.text).toContain('{"id":"currency","selected":["Euros"]}');
  });

  await test.step('an old checkpoint is restored', async () => {
    expect(workspace.read('src/cart.py')).toBe('total = max(items)\n');
    await button(turn(page, 2), 'Restore to here').click();
    await button(page.getByRole('dialog'), 'Restore').click();
    await expect(composer(page)).toHaveValue('Change the total');
    expect(workspace.read('src/cart.py')).toBe('total = sum(items)\n');
  });

  await test.step('the conversation continues with its old history', async () => {
    model.reply('It is still Juniper.');
    await send('Repeat the codename');
    await expect(turn(page, 2)).toContainText('It is still Juniper.');
    const request = model.requests.at(-1);
    expect(request?.text).toContain('The codename is Juniper.');
    expect(request?.text).not.toContain('Change the total');
    expect(request?.headers.authorization).toBe('Bearer sk-test');
  });
});
