// The scripted replies of the mock model.

/** A tool's name and its arguments. A string is sent as it is, so it may be broken JSON. */
export type Call = [name: string, input: object | string];

/** A stream pauses at each gate among the parts. */
export type Parts = string | (string | Gate)[];

export interface Reply {
  reasoning?: Parts;
  text?: Parts;
  calls?: Call[];
  /** Instead of a stream, an HTTP error. */
  error?: { status: number; message?: string; headers?: Record<string, string> };
  /** Nothing is sent, not even the status, until this is released. */
  gate?: Gate;
  /** Overrides the finish reason. `drop` cuts the connection instead of finishing. */
  finish?: 'length' | 'content_filter' | 'drop';
  /** Overrides the prompt size that usage reports. */
  promptTokens?: number;
  /** Stays in the queue until a request's JSON matches. */
  when?: RegExp;
  /** Characters per delta. */
  chunk?: number;
  /** Deltas per second. If omitted or 0, as fast as possible. */
  rate?: number;
  /** Milliseconds before the first delta. */
  delayMs?: number;
  /** Lets the benchmark find the request that this answered. */
  tag?: string;
}

/** Pauses a reply until the test calls `release`. */
export class Gate {
  release!: () => void;
  readonly released = new Promise<void>((resolve) => (this.release = resolve));
}
