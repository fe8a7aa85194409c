import type { Page } from '@playwright/test';
import { expect, expectAccessible, saveScreenshots, test } from '../support/fixtures.ts';

const LONG_LINE = `const answer = ${'compute(everything) + '.repeat(12)}0;`;

/** Controls that are too small for a thumb, and anything that sticks out of the screen outside a box that scrolls. */
function misfits(): string[] {
  const scope = document.querySelector('dialog:modal:last-of-type') ?? document.body;
  const isShown = (element: Element) => element.checkVisibility({ visibilityProperty: true }) && !element.closest('[inert], .visually-hidden');
  const isInScroller = (element: Element | null): boolean =>
    element !== null && element !== scope && (/auto|scroll/.test(getComputedStyle(element).overflowX) && !element.matches('.transcript, .dialog-body') || isInScroller(element.parentElement));
  const controls = [...scope.querySelectorAll('button, a[href], input, textarea, select')].filter((control) => !control.closest('.markdown p, .markdown li'));
  const small = controls.filter(isShown).filter((control) => {
    const { width, height } = (control.closest('label') ?? control).getBoundingClientRect();
    return Math.min(width, height) < 43.5;
  });
  const outside = [...scope.querySelectorAll('*')].filter(isShown).filter((element) => {
    return element.getBoundingClientRect().right > innerWidth + 1 && !isInScroller(element.parentElement) && !element.closest('.truncate');
  });
  return [...small.map((control) => `small: ${control.outerHTML.slice(0, 140)}`), ...outside.slice(0, 3).map((element) => `outside: ${element.outerHTML.slice(0, 140)}`)];
}

async function check(page: Page, name: string): Promise<void> {
  await expectAccessible(page);
  expect.soft(await page.evaluate(misfits), name).toEqual([]);
  await saveScreenshots(page, `phone-${name}`);
}

test.use({ viewport: { width: 360, height: 740 }, locale: 'zh-CN', files: { 'src/a.js': 'let a;\n' } });

test('every screen fits 360 px and a thumb, in Chinese too @phone', async ({ page, model }) => {
  test.slow();
  const tap = (name: string | RegExp) => page.getByRole('button', { name, exact: true }).last().tap();
  const close = () => tap('关闭');
  await expect(page.getByRole('textbox')).toBeVisible();
  await check(page, 'home');

  const questions = [
    { id: 'a', question: '用哪个运行时？', options: [{ label: 'Node（推荐）', description: '与 CI 一致' }, { label: 'Bun' }] },
    { id: 'b', question: '先加开关？', kind: 'boolean' },
  ];
  const actions = [{ angle: 'standard', label: '补上测试', recommended: true }, { angle: 'bold', label: '强制推送到 main' }];
  model.reply(
    { calls: [['edit', { path: 'src/a.js', old_text: 'let a;', new_text: LONG_LINE }], ['do_a_survey', { mode: 'inline', questions }]] },
    { calls: [['do_a_survey', { mode: 'grid', questions }], ['bash', { command: `git push --force # ${LONG_LINE}` }]] },
    { text: `**改好了。**结果如下：\n\n\`\`\`js\n${LONG_LINE}\n\`\`\`\n\n| 名称 | 值 |\n| - | - |\n| a | \`${LONG_LINE}\` |`, calls: [['suggest_actions', { actions }]] },
  );
  await page.getByRole('textbox').fill('请修改 @src/a.js');
  await tap('发送');
  await expect(page.getByRole('radio')).toHaveCount(4);
  await check(page, 'survey');
  await tap('提交');
  await expect(page.getByRole('dialog')).toBeVisible();
  await check(page, 'grid');
  await tap('提交');
  await expect(page.getByRole('button', { name: '允许一次' })).toBeVisible();
  await check(page, 'approval');
  await tap('拒绝');
  await expect(page.getByRole('button', { name: /^补上测试/ })).toBeVisible();
  await tap(/^src\/ ?a.js/);
  await expect(page.getByText('let a;')).toBeVisible();
  await check(page, 'reply');

  await tap('恢复到这里');
  await expect(page.getByText('1 个文件将被改动')).toBeVisible();
  await check(page, 'restore');
  await close();
  await tap('显示侧边栏');
  expect.soft(await page.evaluate(misfits), 'drawer').toEqual([]);
  await tap('设置');
  await check(page, 'settings');
});
