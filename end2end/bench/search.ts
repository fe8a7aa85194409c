// Search over many turns, and a jump to the start of a very long session. It seeds with `sqlite3` or `psql`.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, mkdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { Api } from '../support/api.ts';
import { getLaunchOptions } from '../support/browser.ts';
import { Server, TOKEN } from '../support/server.ts';

const TURNS = Number(process.env.SEARCH_TURNS ?? 100_000);
const POSTGRES_URL = process.env.SEARCH_POSTGRES;
const BINARY = process.env.SWITCHBACK_BIN ?? '../target/release/switchback';
const [LONG_SESSION_TURNS, SESSION_TURNS, VOCABULARY_SIZE, RUNS] = [Math.min(10_000, TURNS), 50, 50_000, 15];

let state = 8;
const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
/** Zipf's law: the chance of a rank falls with its size. */
const sampleRank = (size: number) => Math.floor(size ** random());
const SYLLABLES = 'the se con re pro in de ta mi lo ver ex un pa ri go sta cu ne fi'.split(' ');
const getWord = (number: number): string => `${SYLLABLES[(number - 1) % 20]}${number > 20 ? getWord(Math.floor((number - 1) / 20)) : ''}`;
const getHanCharacter = (number: number) => String.fromCodePoint(0x4e00 + number - 1);

function generateText(words: number, chinese: boolean): string {
  if (chinese) return Array.from({ length: words * 2 }, (_, index) => (index % 12 === 11 ? '，' : getHanCharacter(sampleRank(3_000)))).join('');
  return Array.from({ length: words }, (_, index) => getWord(sampleRank(VOCABULARY_SIZE)) + (index % 20 === 9 ? '/' : ' ')).join('');
}

const QUERIES = {
  'rare word': 'needle',
  'no match': 'giraffe',
  'uncommon word': `${getWord(2_000)} `,
  'commonest word': 'the ',
  'commonest word as a prefix': 'the',
  'a longer prefix that every turn has': 'that',
  'one letter': 's',
  'three common words': 'the se con',
  'rare word, then a common prefix': 'needle the',
  'common only in the oldest tenth': 'ancient',
  path: 'the/se',
  'one Chinese character': getHanCharacter(1),
  'three Chinese characters': getHanCharacter(1) + getHanCharacter(2) + getHanCharacter(3),
};

/** Copies of the row of session `templateId`, with turns of 20 words of prompt and 120 of reply, a tenth in Chinese. */
function seedSessions(templateId: string, run: (sql: string) => void): void {
  for (let turnCount = 0; turnCount < TURNS; ) {
    const lines = ['BEGIN;'];
    for (const batchEnd = Math.min(TURNS, turnCount + 10_000); turnCount < batchEnd; ) {
      const [id, turns] = [`s${turnCount}`, turnCount === 0 ? LONG_SESSION_TURNS : SESSION_TURNS];
      lines.push(`INSERT INTO sessions (id, user_id, workspace_id, family_id, turns, title, options, created_at, updated_at)
        SELECT '${id}', user_id, workspace_id, '${id}', ${turns}, '${generateText(5, false)}', options, ${turnCount}, ${turnCount} FROM sessions WHERE id = '${templateId}';`);
      for (let turn = 1; turn <= turns; turn++, turnCount++) {
        const extra = `that ${turnCount === 4 ? 'needle ' : ''}${turnCount < TURNS / 10 ? 'ancient ' : ''}`;
        const events = Object.entries({
          turn_started: { text: extra + generateText(20, turnCount % 10 === 9), author: { id: 'bench', name: 'Bench' } },
          replied: { reply: { text: generateText(120, turnCount % 10 === 9) }, cut_off: false, cost: null },
          turn_ended: { status: 'completed', failure: null },
        }).map(([kind, body], index) => `('${id}', ${turn * 3 - 2 + index}, ${turn}, '${kind}', ${turnCount}, '${JSON.stringify({ [kind]: body })}')`);
        lines.push(`INSERT INTO events (session_id, seq, turn, kind, at, body) VALUES ${events.join(', ')};`);
      }
    }
    run(`${lines.join('\n')}\nCOMMIT;`);
  }
}

async function measureMs(action: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await action();
  return Math.round((performance.now() - startedAt) * 10) / 10;
}

const printResult = (name: string, metrics: object) => console.log(JSON.stringify({ name, ...metrics }));

async function measureJump(server: Server): Promise<void> {
  const browser = await chromium.launch(getLaunchOptions());
  const page = await browser.newPage();
  await page.goto(`${server.url}/?token=${TOKEN}`);
  await page.getByRole('button', { name: 'Search', exact: true }).click();
  await page.getByRole('dialog').getByRole('combobox').fill('needle');
  await page.getByRole('option').waitFor();
  const ms = await measureMs(async () => {
    await page.keyboard.press('Enter');
    await page.locator('[data-turn="5"][aria-current=location]').waitFor();
  });
  printResult(`jump to turn 5 of ${LONG_SESSION_TURNS}`, { ms, turnsOnPage: await page.locator('.turn').count() });
  await browser.close();
}

const root = mkdtempSync(path.join(tmpdir(), 'switchback-search-'));
mkdirSync(path.join(root, 'project'));
const env: Record<string, string> = POSTGRES_URL ? { SWITCHBACK_DATABASE_URL: POSTGRES_URL } : {};
const server = new Server({ binary: path.resolve(BINARY), root, workspace: path.join(root, 'project'), env });
try {
  await server.start();
  const api = new Api(server.url);
  const search = (query: string) => api.call<{ hits: unknown[]; indexing: boolean }>('GET', `/api/search?q=${encodeURIComponent(query)}`);
  const templateId = await api.createSession();
  await server.stop();
  seedSessions(templateId, (input) => {
    if (POSTGRES_URL) execFileSync('psql', ['-q', '-v', 'ON_ERROR_STOP=1', POSTGRES_URL], { input });
    else execFileSync('sqlite3', ['-bail', path.join(server.dataDir, 'switchback.db')], { input });
  });
  await server.start();

  const ms = await measureMs(async () => {
    await api.call('POST', '/api/search/rebuild');
    while ((await search('giraffe')).indexing) await sleep(1_000);
  });
  printResult(`index ${TURNS} turns`, { ms });
  for (const [name, query] of Object.entries(QUERIES)) {
    const times = [];
    for (let run = 0; run < RUNS; run++) times.push(await measureMs(() => search(query)));
    times.sort((a, b) => a - b);
    printResult(name, { medianMs: times[RUNS >> 1], maxMs: times.at(-1), hits: (await search(query)).hits.length });
  }
  await measureJump(server);
  for (const [first, turns] of [[TURNS - SESSION_TURNS, SESSION_TURNS], [0, LONG_SESSION_TURNS]]) {
    printResult(`delete ${turns} turns`, { ms: await measureMs(() => api.call('DELETE', `/api/sessions/s${first}`)) });
  }
} finally {
  await server.stop();
  if (!process.env.KEEP) rmSync(root, { recursive: true });
}
