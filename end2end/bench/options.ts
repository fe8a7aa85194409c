// The environment variables that configure a run. end2end/README.md describes them.
const { env } = process;

export const RUNS = Number(env.RUNS ?? 5);
export const STREAM_RUNS = Number(env.STREAM_RUNS ?? RUNS);
export const TURNS = (env.TURNS ?? '200,1000').split(',').map(Number);
export const PHASES = env.PHASES?.split(',');
export const PORT = Number(env.PORT ?? 3081);
export const KEEP = Boolean(env.KEEP);
