// One socket that follows one turn, as a page would.
import { once } from 'node:events';
// Node's built-in WebSocket has no `pause`, which STALLED_SOCKETS needs.
import { WebSocket } from 'ws';
import { TOKEN } from '../../support/server.ts';

interface Change {
  started?: { reply: string };
  text?: { markdown: string };
  ended?: { status: string };
}

interface Message {
  sync?: { turns: { reply: string; status: string; ended_at: number | null }[] };
  changes?: { changes: Change[] };
}

export class TurnSubscriber {
  reply = '';
  /** How the turn ended. */
  status?: string;
  /** Each one after the first means that the socket fell behind. */
  syncCount = 0;
  readonly socket: WebSocket;

  /** `onText` gets the length of the reply whenever it grows. */
  constructor(url: string, onText: (length: number) => void) {
    const headers = { authorization: `Bearer ${TOKEN}` };
    this.socket = new WebSocket(`${url.replace('http', 'ws')}/api/socket`, { headers, skipUTF8Validation: true });
    this.socket.on('error', () => (this.status ??= 'disconnected'));
    this.socket.on('close', () => (this.status ??= 'disconnected'));
    this.socket.on('message', (data: Buffer) => {
      this.#apply(JSON.parse(data.toString()) as Message);
      onText(this.reply.length);
    });
  }

  async watch(session: string): Promise<this> {
    await once(this.socket, 'open');
    this.socket.send(JSON.stringify({ watch: { session_id: session, after_seq: 0 } }));
    await once(this.socket, 'message');
    return this;
  }

  #apply({ sync, changes }: Message): void {
    if (sync) this.syncCount += 1;
    const turn = sync?.turns.at(-1);
    if (turn) this.reply = turn.reply;
    if (turn?.ended_at) this.status = turn.status;
    for (const { started, text, ended } of changes?.changes ?? []) {
      if (started) this.reply = started.reply;
      if (text) this.reply += text.markdown;
      if (ended) this.status = ended.status;
    }
  }
}
