// Many turns streaming to many sockets on loopback, then a takeover. docs/hosting.md describes the variables.
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createHistogram, monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { Api } from '../../support/api.ts';
import { Server } from '../../support/server.ts';
import { getOtherCpuSeconds, getProcessUsage } from '../machine.ts';
import { FixedRateModel } from './model.ts';
import { TurnSubscriber } from './subscriber.ts';

const { env } = process;
const STREAMS = Number(env.STREAMS ?? 500);
const SOCKETS = Number(env.SOCKETS ?? 2000);
const STALLED_SOCKETS = Number(env.STALLED_SOCKETS ?? 0);
const RATE = Number(env.RATE ?? 50);
const DURATION = Number(env.DURATION ?? 20);
const TIMEOUT_MS = 120_000;

const round = (value: number) => Math.round(value * 10) / 10;

/** Returns false if `condition` is still false after TIMEOUT_MS. */
async function waitUntil(condition: () => boolean): Promise<boolean> {
  const deadline = performance.now() + TIMEOUT_MS;
  while (!condition() && performance.now() < deadline) await sleep(20);
  return condition();
}

/** Runs `work` with a model and with servers that share a database, and leaves nothing running. */
async function withServers<T>(count: number, work: (model: FixedRateModel, ...servers: RunningServer[]) => Promise<T>): Promise<T> {
  const binary = env.SWITCHBACK_BIN;
  if (!binary) throw new Error('set SWITCHBACK_BIN to the binary to measure');
  const root = mkdtempSync(path.join(tmpdir(), 'switchback-load-'));
  const workspace = path.join(root, 'project');
  mkdirSync(workspace);
  const model = new FixedRateModel(RATE * DURATION);
  const options = { binary, workspace, modelUrl: await model.listen() };
  const database = env.DATABASE_URL ? { SWITCHBACK_DATABASE_URL: env.DATABASE_URL } : undefined;
  const servers = Array.from({ length: count }, (_, index) => new Server({ ...options, root: path.join(root, `${index}`), env: database }));
  try {
    const running: RunningServer[] = [];
    for (const server of servers) running.push({ server, pid: (await server.start()).pid, api: new Api(server.url) });
    return await work(model, ...running);
  } finally {
    await Promise.all(servers.map((server) => server.kill()));
    for (const server of servers) process.stderr.write(server.log.replace(/.*\n/, ''));
    model.close();
    rmSync(root, { recursive: true, force: true });
  }
}

interface RunningServer {
  server: Server;
  pid?: number;
  api: Api;
}

async function measureLoad(model: FixedRateModel, { server, pid, api }: RunningServer) {
  const sessions: string[] = [];
  while (sessions.length < STREAMS) sessions.push(await api.createSession());
  let length = 0;
  const deltaEndOffsets = model.deltas.map((delta) => (length += delta.length));
  const microseconds = createHistogram();
  const watch = (index: number) => {
    const turn = index % STREAMS;
    let receivedCount = 0;
    const recordLatencies = (received: number) => {
      const [now, sentAt] = [performance.now(), model.sentAt.get(turn)];
      for (; (deltaEndOffsets[receivedCount] ?? Infinity) <= received; receivedCount++) microseconds.record(Math.ceil((now - (sentAt?.[receivedCount] ?? 0)) * 1000));
    };
    return new TurnSubscriber(server.url, recordLatencies).watch(sessions[turn] ?? '');
  };
  const subscribers: TurnSubscriber[] = [];
  while (subscribers.length < SOCKETS) subscribers.push(await watch(subscribers.length));
  for (let index = 0; index < STALLED_SOCKETS; index++) (await watch(index)).socket.pause();
  for (const [index, session] of sessions.entries()) await api.prompt(session, `load ${index}`);
  if (!(await waitUntil(() => model.sentAt.size === STREAMS))) throw new Error(`only ${model.sentAt.size} turns started`);

  const sampleCpu = () => {
    const { user, system } = process.cpuUsage();
    return { server: getProcessUsage(pid).cpuS, own: (user + system) / 1e6, other: getOtherCpuSeconds(), at: performance.now() / 1000 };
  };
  const ownDelay = monitorEventLoopDelay();
  const before = sampleCpu();
  ownDelay.enable();
  await model.stream(RATE);
  await waitUntil(() => subscribers.every((subscriber) => subscriber.status));
  const after = sampleCpu();
  const getCores = (consumer: 'server' | 'own' | 'other') => Number(((after[consumer] - before[consumer]) / (after.at - before.at)).toFixed(2));

  const expectedReply = model.deltas.join('');
  const wrongSockets = subscribers.filter(({ reply, status }) => reply !== expectedReply || status !== 'completed').length;
  if (wrongSockets) process.exitCode = 1;
  return {
    streams: STREAMS,
    sockets: SOCKETS,
    deltasPerSecond: RATE,
    wrongSockets,
    resyncs: subscribers.reduce((total, subscriber) => total + subscriber.syncCount - 1, 0),
    p50Ms: round(microseconds.percentile(50) / 1000),
    p99Ms: round(microseconds.percentile(99) / 1000),
    maxMs: round(microseconds.max / 1000),
    peakMB: round((Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6),
    serverCores: getCores('server'),
    // The model and the sockets share one thread, whose own delays count against the server.
    benchmarkCores: getCores('own'),
    benchmarkDelayP99Ms: round(ownDelay.percentile(99) / 1e6),
    otherCores: getCores('other'),
  };
}

async function measureTakeover(model: FixedRateModel, first: RunningServer, second: RunningServer) {
  const session = await first.api.createSession();
  const subscriber = await new TurnSubscriber(second.server.url, () => {}).watch(session);
  await first.api.prompt(session, 'load 0');
  await waitUntil(() => model.sentAt.size === 1);
  const killedAt = performance.now();
  await first.server.kill();
  await waitUntil(() => subscriber.status !== undefined);
  if (subscriber.status !== 'interrupted') process.exitCode = 1;
  return { takeoverS: round((performance.now() - killedAt) / 1000), status: subscriber.status };
}

console.log(JSON.stringify(await withServers(1, measureLoad)));
if (env.DATABASE_URL) console.log(JSON.stringify(await withServers(2, measureTakeover)));
// Sockets that never read do not notice that their server has gone.
process.exit();
