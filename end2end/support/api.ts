// The JSON API as a script uses it: for fast test setup, and for checking what was stored.
import { expect } from '@playwright/test';
import { TOKEN } from './server.ts';

export interface Turn {
  number: number;
  status: 'running' | 'waiting' | 'completed' | 'stopped' | 'interrupted' | 'failed';
  prompt: string;
  reply: string;
  chips: { label: string; prompt: string; risk: string | null }[];
  survey: { id: string; mode: string; questions: unknown[] } | null;
}

export class Api {
  readonly #url: string;

  constructor(url: string) {
    this.#url = url;
  }

  /** Throws unless the status is 2xx. */
  async call<T = unknown>(method: string, route: string, body?: object): Promise<T> {
    const response = await fetch(this.#url + route, {
      method,
      headers: { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route}: ${response.status} ${text}`);
    return (text ? JSON.parse(text) : undefined) as T;
  }

  /** Returns the new session's id. */
  async createSession({ title, ...options }: { title?: string; [option: string]: unknown } = {}): Promise<string> {
    const { id } = await this.call<{ id: string }>('POST', '/api/sessions', options);
    if (title) await this.call('PATCH', `/api/sessions/${id}`, { title });
    return id;
  }

  async prompt(session: string, text: string): Promise<void> {
    await this.call('POST', `/api/sessions/${session}/prompts`, { text });
  }

  /** Returns the newest page, oldest first. */
  async listTurns(session: string): Promise<Turn[]> {
    return (await this.call<{ turns: Turn[] }>('GET', `/api/sessions/${session}/turns`)).turns;
  }

  /** Sends a prompt to an idle session, and returns its turn once that has ended or waits for the user. */
  async runTurn(session: string, text: string): Promise<Turn> {
    const getLastTurn = async () => (await this.listTurns(session)).at(-1);
    const previousNumber = (await getLastTurn())?.number ?? 0;
    await this.prompt(session, text);
    const expected = { number: previousNumber + 1, status: expect.not.stringMatching('running') };
    await expect.poll(getLastTurn, { intervals: [10, 20, 50] }).toMatchObject(expected);
    return (await getLastTurn()) as Turn;
  }
}
