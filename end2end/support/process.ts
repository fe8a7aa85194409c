// Terminates a child process.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';

const EXIT_TIMEOUT_MS = 10_000;

export const hasExited = (child: ChildProcess) => child.exitCode !== null || child.signalCode !== null;

/** Sends `signal` and waits for the exit. A process that ignores it is killed. */
export async function terminateProcess(child: ChildProcess | undefined, signal: NodeJS.Signals): Promise<void> {
  if (!child?.pid || hasExited(child)) return;
  const killTimer = setTimeout(() => child.kill('SIGKILL'), EXIT_TIMEOUT_MS);
  child.kill(signal);
  await once(child, 'exit');
  clearTimeout(killTimer);
}
