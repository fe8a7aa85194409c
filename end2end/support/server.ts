// A real `switchback serve`, which sees nothing of the developer's environment or data.
import { type ChildProcess, spawn } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { MODEL_ID } from '../model/mock.ts';
import { terminateProcess } from './process.ts';

export const TOKEN = 'token-for-the-end-to-end-tests-only';

export interface ServerOptions {
  binary: string;
  /** Holds the server's home and data directories. */
  root: string;
  workspace: string;
  /** If omitted, the server has no provider. */
  modelUrl?: string;
  env?: Record<string, string>;
  port?: number;
}

export class Server {
  readonly dataDir: string;
  /** Everything that it has printed, over all its runs. */
  log = '';
  wasStopped = false;
  readonly #options: ServerOptions;
  #port: number;
  #child?: ChildProcess;

  constructor(options: ServerOptions) {
    this.#options = options;
    this.#port = options.port ?? 0;
    this.dataDir = path.join(options.root, 'data');
  }

  get url(): string {
    return `http://127.0.0.1:${this.#port}`;
  }

  /** Resolves once it has printed its address. A later start takes the same port and data. */
  start(): Promise<ChildProcess> {
    const { binary, root, workspace, modelUrl, env } = this.#options;
    const home = path.join(root, 'home');
    mkdirSync(home, { recursive: true });
    const provider = modelUrl ? { OPENAI_BASE_URL: modelUrl, SWITCHBACK_MODEL: MODEL_ID } : {};
    const child = spawn(binary, ['serve', workspace, '--no-open', '--port', `${this.#port}`, '--data-dir', this.dataDir], {
      stdio: ['ignore', 'pipe', 'pipe'],
      env: { PATH: process.env.PATH, HOME: home, SWITCHBACK_TOKEN: TOKEN, ...provider, ...env },
    });
    this.#child = child;
    for (const output of [child.stdout, child.stderr]) output.on('data', (text) => (this.log += text));

    return new Promise((resolve, reject) => {
      child.on('error', reject);
      child.on('close', () => reject(new Error(`the server exited while starting:\n${this.log}`)));
      createInterface(child.stdout).once('line', () => {
        // With a public address, the line does not name the port.
        const [listening] = JSON.parse(readFileSync(path.join(this.dataDir, 'server.json'), 'utf8')) as [string];
        this.#port = Number(new URL(listening).port);
        resolve(child);
      });
    });
  }

  /** Sends SIGTERM and waits for the exit. */
  stop(): Promise<void> {
    return this.#terminate('SIGTERM');
  }

  /** Sends SIGKILL and waits for the exit. */
  kill(): Promise<void> {
    return this.#terminate('SIGKILL');
  }

  /** Stops it if it runs, and starts it again. */
  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  #terminate(signal: NodeJS.Signals): Promise<void> {
    this.wasStopped = true;
    return terminateProcess(this.#child, signal);
  }
}
