// A real nginx in front of the server, with the configuration from docs/hosting.md.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import path from 'node:path';
import { expect } from '@playwright/test';

const HOSTING_DOCS = new URL('../../docs/hosting.md', import.meta.url);

export interface ProxyConfig {
  /** Where users see the app: `/` or `/some/prefix/`. */
  prefix: string;
  /** Whether nginx removes the prefix before it forwards a request. */
  stripsPrefix: boolean;
}

/** nginx cannot pick a port itself. */
export async function findFreePort(): Promise<number> {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), 'close');
  return port;
}

export async function startNginx(directory: string, port: number, upstream: string, config: ProxyConfig): Promise<ChildProcess> {
  const location = /```nginx\n([^`]+)```/.exec(readFileSync(HOSTING_DOCS, 'utf8'))?.[1];
  if (!location) throw new Error('docs/hosting.md has no nginx configuration');
  const locationBlock = location
    .replace('/switchback/', config.prefix)
    .replace('http://127.0.0.1:7420', upstream + (config.stripsPrefix ? '/' : ''));
  const temporaryPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  mkdirSync(directory);
  writeFileSync(
    path.join(directory, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; events {}
     http { access_log off; ${temporaryPaths.join(' ')} server { listen 127.0.0.1:${port}; ${locationBlock} } }`,
  );
  const nginx = spawn('nginx', ['-p', directory, '-c', 'nginx.conf', '-e', 'stderr'], { stdio: 'inherit' });
  await once(nginx, 'spawn');
  // It writes this file once it listens.
  await expect.poll(() => existsSync(path.join(directory, 'nginx.pid'))).toBe(true);
  return nginx;
}
