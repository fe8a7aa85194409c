// A chat-completions server on loopback, for the tests and the benchmark.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { type ChatRequest, getValidationError, getMessageText } from './chat.ts';
import { buildDirectiveReply } from './directives.ts';
import type { Reply } from './reply.ts';
import { sendError, sendReply, type Timing } from './stream.ts';

export const MODEL_ID = 'mock';
export const DEFAULT_TITLE = 'Mock session title';

export interface RecordedRequest {
  body: ChatRequest;
  headers: IncomingMessage['headers'];
  /** The text of all its messages. */
  text: string;
  timing: Timing;
}

/** The queued replies and the recorded requests of one kind of request. */
class ResponseQueue {
  readonly requests: RecordedRequest[] = [];
  readonly #replies: Reply[] = [];

  /** Queues replies, one per request. A string is a reply of that text. */
  reply(...replies: (Reply | string)[]): void {
    this.#replies.push(...replies.map((reply) => (typeof reply === 'string' ? { text: reply } : reply)));
  }

  takeReply(json: string): Reply | undefined {
    const index = this.#replies.findIndex(({ when }) => when?.test(json) ?? true);
    return index < 0 ? undefined : this.#replies.splice(index, 1)[0];
  }
}

/** Its own `reply` and `requests` are the agent's: the requests that offer tools. */
export class MockModel extends ResponseQueue {
  /** Requests that offer no tools, such as those for titles. */
  readonly auxiliary = new ResponseQueue();
  /** What `/models` lists. */
  models: object[] = [{ id: MODEL_ID, context_length: 1_000_000 }];
  /** The error message of each rejected request. */
  readonly validationErrors: string[] = [];
  /** Every request of both kinds, without its body. */
  readonly timings: Timing[] = [];
  /** Off for long runs, where every request holds the whole history. */
  recording = true;
  readonly #server = createServer((request, response) => {
    this.#handleRequest(request, response).catch((error: unknown) => {
      if (request.complete) this.#rejectRequest(response, String(error));
    });
  });

  static async start(): Promise<MockModel> {
    const model = new MockModel();
    await once(model.#server.listen(0, '127.0.0.1'), 'listening');
    return model;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/v1`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #handleRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const route = `${request.method} ${request.url}`;
    if (route === 'GET /v1/models') {
      response.setHeader('content-type', 'application/json').end(JSON.stringify({ data: this.models }));
      return;
    }
    if (route !== 'POST /v1/chat/completions') return sendError(response, { status: 404, message: `no ${route}` });

    const raw = await buffer(request);
    const timing: Timing = { arrived: Date.now(), bytes: raw.length };
    const json = raw.toString();
    const body = JSON.parse(json) as ChatRequest;
    const validationError = getValidationError(body);
    if (validationError) return this.#rejectRequest(response, validationError);

    const queue = body.tools?.length ? this : this.auxiliary;
    const reply = queue.takeReply(json) ?? (queue === this ? buildDirectiveReply(body) : { text: DEFAULT_TITLE });
    timing.tag = reply.tag;
    this.timings.push(timing);
    if (this.recording) {
      queue.requests.push({ body, headers: request.headers, text: body.messages.map(getMessageText).join('\n'), timing });
    }
    await sendReply(response, reply, timing);
  }

  #rejectRequest(response: ServerResponse, message: string): void {
    this.validationErrors.push(message);
    if (response.headersSent) response.destroy();
    else sendError(response, { status: 400, message });
  }
}
