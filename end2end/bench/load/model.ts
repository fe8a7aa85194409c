// A model that streams the same reply to every turn at a fixed rate, and records when it sent each delta.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const WORDS_PER_PARAGRAPH = 60;
const TICK_MS = 2;

const formatChunk = (delta: object, reason: string | null = null) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: reason }] })}\n\n`;
const LAST_CHUNKS = `${formatChunk({}, 'stop')}data: [DONE]\n\n`;

export class FixedRateModel {
  /** Every delta differs, so that a loss or a repeat shows. */
  readonly deltas: string[];
  /** By the number in the turn's prompt, `load N`. */
  readonly sentAt = new Map<number, number[]>();
  readonly #streams: { response: ServerResponse; sentAt: number[] }[] = [];
  readonly #server = createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(404).end();
    const { tools, messages } = (await json(request)) as { tools?: unknown[]; messages: unknown[] };
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    if (!tools?.length) return void response.end(formatChunk({ content: 'Title' }) + LAST_CHUNKS);
    const stream = { response, sentAt: [] };
    this.sentAt.set(Number(/load (\d+)/.exec(JSON.stringify(messages))?.[1]), stream.sentAt);
    this.#streams.push(stream);
  });

  constructor(deltaCount: number) {
    this.deltas = Array.from({ length: deltaCount }, (_, index) => `${index % WORDS_PER_PARAGRAPH ? ' ' : '\n\n'}w${index}`);
    this.deltas[0] = 'w0';
  }

  async listen(): Promise<string> {
    await once(this.#server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/v1`;
  }

  /** Streams to every pending request, with their phases spread evenly over one delta interval. */
  async stream(perSecond: number): Promise<void> {
    const chunks = this.deltas.map((content) => formatChunk({ content }));
    const start = performance.now();
    while (this.#streams.some(({ response }) => !response.writableEnded)) {
      for (const [index, { response, sentAt }] of this.#streams.entries()) {
        const now = performance.now();
        const due = Math.min(((now - start) * perSecond) / 1000 - index / this.#streams.length, chunks.length);
        while (sentAt.length < due) response.write(chunks[sentAt.push(now) - 1]);
        if (sentAt.length === chunks.length && !response.writableEnded) response.end(LAST_CHUNKS);
      }
      await sleep(TICK_MS);
    }
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }
}
