// Finds the installed Chromium, and keeps it off the network.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { LaunchOptions } from '@playwright/test';

const EXECUTABLE_NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

export function getLaunchOptions(): LaunchOptions {
  const directories = process.env.PATH?.split(path.delimiter) ?? [];
  const candidates = EXECUTABLE_NAMES.flatMap((name) => directories.map((directory) => path.join(directory, name)));
  const executablePath = process.env.CHROMIUM ?? candidates.find((candidate) => existsSync(candidate));
  if (!executablePath) throw new Error('Chromium is not on PATH. Install it, or set CHROMIUM to a Chromium or Chrome.');
  const loopbackOnly = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost';
  return { executablePath, args: ['--disable-quic', loopbackOnly] };
}
