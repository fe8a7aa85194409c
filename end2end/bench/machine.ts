// Resource usage of processes and directories, read from Linux's /proc and du.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';

const TICKS_PER_SECOND = 100;
const PAGE_BYTES = Number(execFileSync('getconf', ['PAGESIZE']));

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

function readProcess(pid: string) {
  try {
    // The fields after the command's name, which may itself hold spaces. See proc_pid_stat(5).
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(') ') + 2).split(' ').map(Number);
    return [{ pid: Number(pid), parent: fields[1], ticks: sum(fields.slice(11, 15)), pages: fields[21] ?? 0 }];
  } catch {
    // It has exited since it was listed.
    return [];
  }
}

/** Resident memory and CPU time of a process and all its descendants. */
export function getProcessUsage(pid: number | undefined): { rssMB: number; cpuS: number } {
  const all = readdirSync('/proc').filter((name) => /^\d+$/.test(name)).flatMap(readProcess);
  const tree = all.filter((entry) => entry.pid === pid);
  for (const member of tree) tree.push(...all.filter((entry) => entry.parent === member.pid));
  return {
    rssMB: (sum(tree.map((entry) => entry.pages)) * PAGE_BYTES) / 1e6,
    cpuS: sum(tree.map((entry) => entry.ticks)) / TICKS_PER_SECOND,
  };
}

/** CPU seconds used so far by everything on the machine that is no part of this benchmark. */
export function getOtherCpuSeconds(): number {
  const userNiceAndSystem = readFileSync('/proc/stat', 'utf8').split(/\s+/).slice(1, 4).map(Number);
  return sum(userNiceAndSystem) / TICKS_PER_SECOND - getProcessUsage(process.pid).cpuS;
}

export function getDiskBytes(paths: string[]): number {
  const present = paths.filter((path) => existsSync(path));
  return sum(present.map((path) => Number.parseInt(execFileSync('du', ['-sb', path], { encoding: 'utf8' }))));
}
