import { defineConfig } from '@playwright/test';
import { getLaunchOptions } from './support/browser.ts';

const PHONE_TAG = /@phone/;

export default defineConfig({
  testDir: 'tests',
  fullyParallel: true,
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  timeout: 60_000,
  expect: { timeout: 10_000 },
  use: { launchOptions: getLaunchOptions(), locale: 'en-US', actionTimeout: 15_000, screenshot: 'only-on-failure' },
  projects: [
    { name: 'desktop', grepInvert: PHONE_TAG, use: { viewport: { width: 1440, height: 900 } } },
    { name: 'phone', grep: PHONE_TAG, use: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true } },
  ],
});
