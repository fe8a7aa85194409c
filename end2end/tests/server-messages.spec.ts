// The translation of the server's messages into Chinese.
import { chooseLanguage, expect, saveScreenshots, test } from '../support/fixtures.ts';
import { button } from '../support/page.ts';

test.describe('in Chinese', () => {
  test.use({ locale: 'zh-CN' });

  test('refusals and stored failures follow the language, also when another tab changes it', async ({ page, context, model, browserErrors }) => {
    await button(page, '添加工作区').click();
    await page.getByRole('textbox', { name: '服务器上的文件夹' }).fill('/no/such folder');
    browserErrors.allow(/status of 422/);
    await button(page, '添加此文件夹').click();
    await expect(page.getByRole('alert')).toContainText('无法打开文件夹 /no/such folder：');
    await chooseLanguage(page, 'en');
    await expect(page.getByRole('alert')).toContainText('The folder /no/such folder');
    await chooseLanguage(page, 'zh');
    await button(page, '取消').click();

    model.reply({ text: 'Half', finish: 'content_filter' });
    await page.getByRole('textbox').fill('你好');
    await button(page, '发送').click();
    await expect(page.getByRole('alert')).toContainText('服务商的内容过滤中止了回复。');
    await saveScreenshots(page, 'failure-zh');

    const other = await context.newPage();
    await other.goto('/');
    await button(other, '设置').click();
    await other.getByRole('radio', { name: 'English' }).click();
    await expect(page.getByRole('alert')).toContainText("The provider's content filter stopped the reply.");
  });

  for (const [description, replacement] of [
    ['no reason, as an older version stored it', ''],
    ['an unknown code', ',"reason":{"code":"from_a_newer_version"}'],
  ] as const) {
    test(`a failure with ${description} shows its English text`, async ({ page, api, model }) => {
      model.reply({ text: 'Half', finish: 'content_filter' });
      const sessionId = await api.createSession();
      await api.runTurn(sessionId, 'Hello');
      const original = await (await page.request.get(`/api/sessions/${sessionId}/export?format=jsonl`)).text();
      const data = original.replace(',"reason":{"code":"content_filtered"}', replacement).replaceAll(sessionId, 'other');
      const imported = await (await page.request.post('/api/imports', { data })).json();

      await page.goto(`/s/${imported.session_id}`);
      await expect(page.getByRole('alert')).toContainText("The provider's content filter stopped the reply.");
    });
  }
});
