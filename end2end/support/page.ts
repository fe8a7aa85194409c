// Locators by role and accessible name, and helpers that read the page.
import type { Locator, Page, Response } from '@playwright/test';

export const composer = (page: Page): Locator => page.getByRole('textbox', { name: 'Message', exact: true });

export const transcript = (page: Page): Locator => page.getByRole('region', { name: 'Transcript' });

export const turn = (page: Page, number: number): Locator =>
  page.getByRole('article', { name: `Turn ${number}`, exact: true });

export const sidebar = (page: Page): Locator => page.getByRole('navigation', { name: 'Sessions' });

export const button = (within: Page | Locator, name: string | RegExp): Locator =>
  within.getByRole('button', { name, exact: true });

/** Returns the session id in the page's URL. */
export const getSessionId = (page: Page): string => page.url().split('/').at(-1) ?? '';

/** Makes a change in Settings, and waits until the server has it. */
export async function changeSettings(page: Page, change: () => Promise<unknown>): Promise<Response> {
  const [saved] = await Promise.all([page.waitForResponse('**/api/settings'), change()]);
  return saved;
}

/** Returns the scroll distance to the end of the transcript, in pixels. */
export const getDistanceToBottom = (page: Page): Promise<number> =>
  transcript(page).evaluate((view) => Math.round(view.scrollHeight - view.scrollTop - view.clientHeight));
