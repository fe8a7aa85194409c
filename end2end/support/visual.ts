// Accessibility checks and screenshots of the current page.
import { fileURLToPath } from 'node:url';
import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';

const SCREENSHOT_DIRECTORY = fileURLToPath(new URL('../screenshots', import.meta.url));
const DESKTOP = { width: 1440, height: 900 };
const PHONE = { width: 390, height: 844 };

export async function expectAccessible(page: Page): Promise<void> {
  // Contrast measured during a fade would be nondeterministic.
  await page.evaluate(() => {
    const finite = document.getAnimations().filter(({ effect }) => effect?.getComputedTiming().endTime !== Infinity);
    for (const animation of finite) animation.finish();
  });
  // Legacy mode avoids opening a second tab, which only cross-origin frames need.
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const descriptions = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
  expect(descriptions, 'accessibility violations').toEqual([]);
}

/** Sets `language` through a storage event, as another tab would. */
export async function chooseLanguage(page: Page, language: string): Promise<void> {
  await page.evaluate((code) => {
    localStorage.setItem('switchback.language', JSON.stringify(code));
    dispatchEvent(new Event('storage'));
  }, language);
}

/**
 * Saves `screenshots/NAME-LANGUAGE-WIDTH-SCHEME.png` for all eight combinations. Does nothing unless SCREENSHOTS is set.
 * `onPhone` reopens whatever the resize closes.
 */
export async function saveScreenshots(page: Page, name: string, onPhone?: () => Promise<void>): Promise<void> {
  if (!process.env.SCREENSHOTS) return;
  const original = page.viewportSize();
  const isChinese = (await page.locator('html').getAttribute('lang'))?.startsWith('zh');
  // The original language comes last, which restores it.
  for (const language of isChinese ? ['en', 'zh'] : ['zh', 'en']) {
    await chooseLanguage(page, language);
    for (const size of [DESKTOP, PHONE]) {
      await page.setViewportSize(size);
      if (size === PHONE) await onPhone?.();
      for (const colorScheme of ['dark', 'light'] as const) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({ path: `${SCREENSHOT_DIRECTORY}/${name}-${language}-${size.width}-${colorScheme}.png`, animations: 'disabled' });
      }
    }
  }
  if (original) await page.setViewportSize(original);
}
