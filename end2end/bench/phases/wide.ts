// Switchback alone on very large inputs, each at a tenth of its size and at full size, through the page and the API.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call, Reply } from '../../model/reply.ts';
import { Api } from '../../support/api.ts';
import { button } from '../../support/page.ts';
import { Workspace } from '../../support/workspace.ts';
import { type Product, waitUntil } from '../product.ts';
import type { Report } from '../report.ts';
import type { Tab } from '../tab.ts';

const END_MARKER = 'THE-END';
const generateArray = <T>(count: number, generate: (index: number) => T) => Array.from({ length: count }, (_, index) => generate(index));
const generateLines = (count: number, generate: (index: number) => string) => generateArray(count, generate).join('\n');

/** A name, a full size, and a reply of a given size. */
const TEXTS: [string, number, (size: number) => string][] = [
  ['code fence, lines', 5000, (size) => `\`\`\`ts\n${generateLines(size, (n) => `const v${n} = load("k${n}", ${n * 7}); // ${n}`)}\n\`\`\``],
  ['table, rows', 2000, (size) => `| id | name | value |\n| --- | --- | --- |\n${generateLines(size, (n) => `| ${n} | \`item_${n}\` | **${n * 3}** |`)}`],
  ['one paragraph, KB', 100, (size) => generateArray(size * 25, (n) => `Sentence ${n} says *little* of note here.`).join(' ')],
  ['Chinese, KB', 100, (size) => generateArray(size * 10, (n) => `第${n}段：**重点。**解析器每次都会重新分配内存，改为借用即可避免复制。`).join('\n\n')],
];

async function measureMs(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export async function measureLargeInputs(product: Product, report: Report): Promise<void> {
  const bench = new LargeInputBenchmark(product);
  const cases: [string, number, (size: number) => Promise<Record<string, number>>][] = [
    ...TEXTS.map(([name, full, text]): (typeof cases)[number] => [name, full, (size) => bench.measureTurn([], text(size))]),
    ['tool calls', 300, (size) => bench.measureTurn(generateArray(size, (n): Reply => ({ calls: [['glob', { pattern: `*${n}` }]] })), '')],
    ['grid questions', 100, (size) => bench.measureGrid(size)],
    ['fork chain', 200, (size) => bench.measureForkChain(size)],
    ['turns', 10_000, (size) => bench.measureLongSession(size)],
    ['files', 99_000, (size) => bench.measureManyFiles(size)],
    ['sessions', 5000, (size) => bench.measureManySessions(size)],
  ];
  await bench.api.call('PUT', '/api/settings', { step_limit: 1000 });
  for (const [name, full, measure] of cases.filter(([label]) => label.includes(process.env.ONLY ?? ''))) {
    for (const size of [full / 10, full]) await report.measure(`${name}: ${size}`, 1, () => measure(size));
  }
}

class LargeInputBenchmark {
  readonly api: Api;
  readonly product: Product;

  constructor(product: Product) {
    this.product = product;
    this.api = new Api(product.url);
  }

  /** Streams at 2,000 deltas of 20 characters a second, then opens the finished turn afresh. */
  async measureTurn(steps: Reply[], text: string) {
    const session = await this.api.createSession({ title: 'Wide' });
    const streamed = await this.#withSessionTab(session, async (tab) => {
      this.product.model.reply(...steps, { text: `${text}\n\n${END_MARKER}`, chunk: 20, rate: 2000, tag: session });
      await tab.watchText(END_MARKER);
      const [startedAt, busy, cpu] = [Date.now(), await tab.getMetric('TaskDuration'), this.product.getServerUsage().cpuS];
      await this.api.prompt(session, 'Go');
      const painted = await tab.waitForPaint(END_MARKER);
      return {
        wallMs: painted - startedAt,
        lagMs: painted - (this.product.getTiming(session)?.lastDelta ?? painted),
        mainThreadS: (await tab.getMetric('TaskDuration')) - busy,
        serverCpuS: this.product.getServerUsage().cpuS - cpu,
        longestTaskMs: await tab.takeLongestTaskMs(),
      };
    });
    return { ...streamed, ...(await this.#measureOpen(session, END_MARKER)) };
  }

  async measureGrid(size: number) {
    const session = await this.api.createSession({ title: 'Grid' });
    const questions = generateArray(size, (n) => ({ id: `q${n}`, kind: 'boolean', question: `Keep ${n}?` }));
    this.product.model.reply({ calls: [['do_a_survey', { mode: 'grid', questions }]] });
    await this.api.runTurn(session, 'Go');
    const answerMs = await this.#withSessionTab(session, async (tab) => {
      const busy = await tab.getMetric('TaskDuration');
      await tab.page.evaluate(async () => {
        for (const radio of [...document.querySelectorAll<HTMLElement>('[type=radio]')].slice(0, 20)) {
          radio.click();
          await new Promise(requestAnimationFrame);
        }
      });
      return (((await tab.getMetric('TaskDuration')) - busy) * 1000) / 20;
    });
    await this.api.call('POST', `/api/sessions/${session}/stop`, {});
    return { mainThreadPerAnswerMs: answerMs };
  }

  async measureForkChain(depth: number) {
    let session = await this.api.createSession({ title: 'Chain' });
    let forkMs = 0;
    for (let turn = 1; turn <= depth; turn++) {
      await this.api.runTurn(session, `mock:short tag=c${turn}x`);
      const fork = () => this.api.call<{ id: string }>('POST', `/api/sessions/${session}/forks`, { before_turn: turn + 1 });
      forkMs = await measureMs(async () => (session = (await fork()).id));
    }
    return { forkMs, ...(await this.#measureOpen(session, `END-c${depth}x`)), toRequestMs: await this.#measureTimeToRequest(session) };
  }

  async measureLongSession(turns: number) {
    const session = await this.api.createSession({ title: 'Long' });
    const seedMs = await measureMs(async () => {
      for (let turn = 1; turn <= turns; turn++) {
        await this.api.prompt(session, `mock:short chunk=99 tag=${session}n${turn}x`);
        if (turn % 50 === 0) await waitUntil(`turn ${turn}`, () => this.product.getTiming(`${session}n${turn}x`)?.lastDelta);
      }
    });
    await sleep(500);
    const opened = await this.#measureOpen(session, `END-${session}n${turns}x`);
    const scrolled = await this.#withSessionTab(session, async (tab) => {
      const scrollBackMs = await measureMs(() => tab.page.evaluate(scrollBack, turns / 10));
      return { scrollBackTenthMs: scrollBackMs, longestTaskMs: await tab.takeLongestTaskMs(), pageMB: (await tab.measureMemory()).pageMB };
    });
    return { seedMsPerTurn: seedMs / turns, ...opened, ...scrolled, toRequestMs: await this.#measureTimeToRequest(session) };
  }

  async measureManyFiles(count: number) {
    const workspace = new Workspace(`${this.product.root}/files-${count}`);
    for (let n = 0; n < count; n++) workspace.write(`pkg${n % 30}/mod${n % 900}/file_${n}.rs`, `pub fn f${n}() {}\n`);
    const { id } = await this.api.call<{ id: string }>('POST', '/api/workspaces', { path: workspace.dir });
    const measureFind = () => measureMs(() => this.api.call('GET', `/api/workspaces/${id}/files?q=m77file9`));
    const [findColdMs, findMs] = [await measureFind(), await measureFind()];
    const session = await this.api.createSession({ title: 'Files', workspace_id: id });
    const measureCommand = async () => {
      const call: Call = ['bash', { command: 'echo more >> pkg0/mod0/file_0.rs' }];
      this.product.model.reply({ calls: [call] }, { text: 'Done.' });
      return measureMs(() => this.api.runTurn(session, 'Go'));
    };
    return { findColdMs, findMs, firstCommandTurnMs: await measureCommand(), commandTurnMs: await measureCommand(), serverRssMB: this.product.getServerUsage().rssMB };
  }

  async measureManySessions(count: number) {
    for (let n = 0; n < count; n++) await this.api.createSession();
    const listMs = await measureMs(() => this.api.call('GET', '/api/sessions'));
    const session = await this.api.createSession({ title: 'Among many' });
    return this.#withSessionTab(session, async (tab) => {
      const more = button(tab.page, 'Show older sessions');
      while (await more.isVisible()) await Promise.all([tab.page.waitForResponse(/cursor=/), more.dispatchEvent('click')]).then(() => sleep(30));
      const longestWhileLoadingMs = await tab.takeLongestTaskMs();
      const busy = await tab.getMetric('TaskDuration');
      await this.api.runTurn(session, 'mock:short');
      await sleep(300);
      const mainThreadPerTurnMs = ((await tab.getMetric('TaskDuration')) - busy) * 1000;
      return { listMs, longestWhileLoadingMs, mainThreadPerTurnMs, pageMB: (await tab.measureMemory()).pageMB };
    });
  }

  #withSessionTab<T>(session: string, use: (tab: Tab) => Promise<T>): Promise<T> {
    return this.product.withBlankTab(async (tab) => {
      await tab.page.goto(`${this.product.url}/s/${session}`);
      await tab.waitForPaint('composer');
      await sleep(500);
      await tab.takeLongestTaskMs();
      return use(tab);
    });
  }

  /** By the API, and in a page that is already loaded. */
  async #measureOpen(session: string, lastText: string) {
    const apiOpenMs = await measureMs(() => this.api.listTurns(session));
    return this.product.withNewSession(async (tab) => {
      await tab.watchText(lastText);
      const startedAt = Date.now();
      await tab.page.evaluate((id) => {
        history.pushState(null, '', `/s/${id}`);
        dispatchEvent(new PopStateEvent('popstate'));
      }, session);
      return { apiOpenMs, pageOpenMs: (await tab.waitForPaint(lastText)) - startedAt };
    });
  }

  async #measureTimeToRequest(session: string): Promise<number> {
    const startedAt = Date.now();
    await this.api.runTurn(session, `mock:short tag=${session}last`);
    return (this.product.getTiming(`${session}last`)?.arrived ?? Number.NaN) - startedAt;
  }
}

/** Runs in the page, until that many turns are loaded. */
async function scrollBack(turns: number): Promise<void> {
  const transcript = document.querySelector('.transcript');
  const loaded = transcript?.querySelector('.column')?.children ?? [];
  while (transcript && loaded.length < turns) {
    transcript.scrollBy(0, -3000);
    await new Promise(requestAnimationFrame);
  }
}
