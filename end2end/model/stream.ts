// Sends a reply as server-sent events, and records its timing.
import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Call, Gate, type Parts, type Reply } from './reply.ts';

const DEFAULT_CHUNK_LENGTH = 16;
const BYTES_PER_TOKEN = 4;

/** Times are `Date.now()`, and so comparable with a browser's on the same machine. */
export interface Timing {
  tag?: string;
  bytes: number;
  arrived: number;
  firstDelta?: number;
  lastDelta?: number;
  /** The client disconnected before the reply was complete. */
  aborted?: boolean;
}

export function sendError(response: ServerResponse, error: NonNullable<Reply['error']>): void {
  const { status, message = 'scripted failure', headers } = error;
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify({ error: { message } }));
}

export async function sendReply(response: ServerResponse, reply: Reply, timing: Timing): Promise<void> {
  const { reasoning = [], text = [], calls = [], chunk = DEFAULT_CHUNK_LENGTH, rate } = reply;
  response.on('close', () => (timing.aborted = !response.writableEnded));
  await reply.gate?.released;
  if (reply.error) return sendError(response, reply.error);

  const deltas = [...splitIntoDeltas('reasoning_content', reasoning, chunk), ...splitIntoDeltas('content', text, chunk)];
  deltas.push(...calls.flatMap(buildCallDeltas));
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.write(formatEvent({ role: 'assistant', content: '' }));
  if (reply.delayMs) await sleep(reply.delayMs);

  const startedAt = (timing.firstDelta = Date.now());
  for (const [index, delta] of deltas.entries()) {
    if (rate) while (Date.now() < startedAt + (index * 1000) / rate) await sleep(1);
    if (response.destroyed) return;
    if (delta instanceof Gate) await delta.released;
    else response.write(formatEvent(delta));
  }
  timing.lastDelta = Date.now();
  if (reply.finish === 'drop') return response.socket?.destroySoon();

  const prompt_tokens = reply.promptTokens ?? Math.ceil(timing.bytes / BYTES_PER_TOKEN);
  const usage = { prompt_tokens, completion_tokens: deltas.length, total_tokens: prompt_tokens + deltas.length };
  response.end(`${formatEvent({}, reply.finish ?? (calls.length > 0 ? 'tool_calls' : 'stop'), usage)}data: [DONE]\n\n`);
}

/** Splits between code points: no service sends half a surrogate pair. */
function splitIntoDeltas(field: string, parts: Parts, chunk: number): (object | Gate)[] {
  const pieces = new RegExp(`.{1,${chunk}}`, 'gsu');
  return [parts]
    .flat()
    .flatMap((part): object[] => (part instanceof Gate ? [part] : (part.match(pieces) ?? []).map((piece) => ({ [field]: piece }))));
}

function buildCallDeltas([name, input]: Call, index: number): object[] {
  const id = `call_${randomBytes(8).toString('hex')}`;
  const json = typeof input === 'string' ? input : JSON.stringify(input);
  return [
    { tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] },
    { tool_calls: [{ index, function: { arguments: json } }] },
  ];
}

function formatEvent(delta: object, finish_reason: string | null = null, usage?: object): string {
  const choices = [{ index: 0, delta, finish_reason }];
  return `data: ${JSON.stringify({ id: 'mock', object: 'chat.completion.chunk', model: 'mock', choices, usage })}\n\n`;
}
