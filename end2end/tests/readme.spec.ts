// The scene in the README. scripts/screenshot saves its picture.
import { fileURLToPath } from 'node:url';
import { expect, test } from '../support/fixtures.ts';
import { button } from '../support/page.ts';

const PICTURE = fileURLToPath(new URL('../../docs/screenshot.png', import.meta.url));
const BEFORE = 'def total(items, discount=0):\n    price = sum(item.price for item in items)\n    return round(price - discount, 2)\n';

test.use({ files: { 'shop/cart.py': BEFORE }, startAt: null, viewport: { width: 1280, height: 800 } });

test('a turn shows its steps, its diff and its chips', async ({ page, api, model }) => {
  for (const title of ['Upgrade the test runner', 'Explain the checkout flow']) await api.createSession({ title });
  const session = await api.createSession({ title: 'Negative totals in the cart' });
  const actions = [
    { angle: 'standard', label: 'Add a regression test', recommended: true },
    { angle: 'cautious', label: 'Look for other callers first' },
    { angle: 'bold', label: 'Force-push the fix to main' },
  ];
  model.reply(
    { calls: [['grep', { pattern: 'def total' }], ['read', { path: 'shop/cart.py' }]] },
    { calls: [['edit', { path: 'shop/cart.py', old_text: 'price - discount', new_text: 'max(price - discount, 0)' }]] },
    { text: '`total` took the discount off without a floor. It now stops at **zero**.', calls: [['suggest_actions', { actions }]] },
  );
  await api.runTurn(session, 'A big voucher makes the total negative. Fix it in @shop/cart.py');
  await page.goto(`/s/${session}`);
  await button(page, /^shop\/ ?cart.py/).click();

  await expect(page.getByRole('article')).toContainText(/stops at zero.*max\(price - discount, 0\).*Recommended.*Danger/s);
  await page.mouse.move(0, 0);
  if (process.env.README_SCREENSHOT) await page.screenshot({ path: PICTURE, animations: 'disabled' });
});
