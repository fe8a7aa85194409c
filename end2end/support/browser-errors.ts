// Collects the browser's errors. Chromium reports Content-Security-Policy violations as console errors.
import type { BrowserContext } from '@playwright/test';

export class BrowserErrors {
  readonly #messages: string[] = [];
  readonly #allowedPatterns: RegExp[] = [];

  watch(context: BrowserContext): void {
    context.on('weberror', (error) => this.#messages.push(String(error.error())));
    context.on('console', (message) => {
      if (message.type() === 'error') this.#messages.push(`${message.text()} (${message.location().url})`);
    });
  }

  /** Ignores errors that match `pattern`. Chromium logs every failed request: `allow(/status of 409/)`. */
  allow(pattern: RegExp): void {
    this.#allowedPatterns.push(pattern);
  }

  get unexpected(): string[] {
    return this.#messages.filter((text) => !this.#allowedPatterns.some((pattern) => pattern.test(text)));
  }
}
