import { spawnSync } from 'node:child_process';

export interface Command {
  program: string;
  args: string[];
  cwd?: string;
  input?: string;
  env?: Record<string, string>;
}

export interface Contender {
  /** Not timed. */
  before?: () => unknown;
  /** Timed together. A function among them is not. */
  commands: () => (Command | (() => unknown))[];
  /** Not timed. It throws unless the work was really done. */
  after?: () => unknown;
}

export interface Timing {
  median: number;
  low: number;
  high: number;
  /** In the order of the rounds. */
  times: number[];
}

export function run({ program, args, cwd, input, env }: Command) {
  const result = spawnSync(program, args, {
    cwd,
    input,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  if (result.status !== 0) throw new Error(`${program} ${args.join(' ')}: ${result.error ?? result.stderr}`);
  return result.stdout;
}

/** Times whole processes. Each round runs every contender, and the first place rotates. */
export function race(
  rounds,
  contenders: Record<string, Contender | undefined>,
  beforeRound?: (round: number) => unknown,
): Record<string, Timing> {
  const names = Object.keys(contenders).filter((name) => contenders[name]);
  const times = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    beforeRound?.(round);
    for (const name of names.map((_, i) => names[(i + round) % names.length])) {
      const { before, commands, after } = contenders[name];
      before?.();
      times[name].push(commands().reduce((sum, command) => sum + timeOf(command), 0));
      after?.();
    }
  }
  return Object.fromEntries(names.map((name) => [name, summarize(times[name])]));
}

function timeOf(command: Command | (() => unknown)): number {
  const start = performance.now();
  if (typeof command !== 'function') run(command);
  const time = performance.now() - start;
  if (typeof command === 'function') command();
  return time;
}

export function pause(seconds: number) {
  run({ program: 'sleep', args: [String(seconds)] });
}

/** Lets the times of fresh files settle, as they do between two prompts. */
export function settle() {
  pause(1.2);
}

export function summarize(times: number[]): Timing {
  const sorted = [...times].sort((a, b) => a - b);
  return { median: sorted[sorted.length >> 1], low: sorted[0], high: sorted.at(-1), times };
}

export function report(title, timings: Record<string, Timing>, ...findings: string[]) {
  const ms = (time) => time.toFixed(time < 100 ? 1 : 0);
  console.log(`\n${title}`);
  for (const [name, { median, low, high }] of Object.entries(timings)) {
    console.log(`  ${name.padEnd(36)}${ms(median).padStart(7)} ms  (${ms(low)} to ${ms(high)})`);
  }
  for (const finding of findings) console.log(`  ${finding}`);
}

export function against(label, value, bound: 'at least' | 'at most', target) {
  const met = bound === 'at least' ? value >= target : value <= target;
  return `${met ? 'met   ' : 'MISSED'} ${label}: ${value.toFixed(2)} (target: ${bound} ${target})`;
}
