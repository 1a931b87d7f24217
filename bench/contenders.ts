import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { once, ROOT } from './projects';
import { run, type Command, type Contender } from './timing';

const DIST = path.resolve(process.env.BENCH_DIST ?? path.join(__dirname, '../dist'));

export const bareNode: Contender = { commands: () => [{ program: process.execPath, args: ['-e', ''] }] };

export function gitStatus(folder): Contender {
  return { commands: () => [{ program: 'git', args: ['status', '--porcelain'], cwd: folder }] };
}

/** Turnback on one folder, with a data directory of its own, driven as Claude Code drives it. */
export class Turnback {
  private prompts = 0;

  constructor(
    readonly folder: string,
    readonly data = path.join(ROOT, `data-${path.basename(folder)}`),
  ) {}

  reset() {
    fs.rmSync(this.data, { recursive: true, force: true });
    return this;
  }

  cli(...args): Command {
    return {
      program: process.execPath,
      args: [path.join(DIST, 'cli.js'), ...args],
      cwd: this.folder,
      env: { TURNBACK_HOME: this.data },
    };
  }

  json(...args) {
    return JSON.parse(run(this.cli(...args, '--json')));
  }

  hook(event, fields = {}): Command {
    if (event === 'UserPromptSubmit') this.prompts++;
    const input = JSON.stringify({
      session_id: `bench-${process.pid}`,
      cwd: this.folder,
      prompt_id: String(this.prompts),
      hook_event_name: event,
      prompt: 'Go on',
      ...fields,
    });
    return { ...this.cli(), args: [path.join(DIST, 'hook.js'), 'hook', 'claude'], input };
  }

  /** The hook that a prompt waits for. */
  prompt({ first = false } = {}): Contender {
    return {
      before: () => first && this.reset(),
      commands: () => [this.hook('UserPromptSubmit')],
      after: () => {
        assert.equal(this.json('log').turns.at(-1).state, 'running');
        run(this.hook('Stop'));
      },
    };
  }

  turn(work = () => undefined) {
    run(this.hook('UserPromptSubmit'));
    work();
    run(this.hook('Stop'));
    return this;
  }

  peakMegabytes({ first }) {
    if (first) this.reset();
    const hook = this.hook('UserPromptSubmit');
    const kilobytes = run({ ...hook, args: ['--require', path.join(__dirname, 'print-peak.cjs'), ...hook.args] });
    run(this.hook('Stop'));
    return Number(kilobytes) / 1000;
  }
}

/** What most checkpoint tools do: `add -A` and `commit`, in a repository outside the folder. */
export class PlainShadow {
  constructor(
    readonly folder: string,
    readonly directory = path.join(ROOT, `shadow-${path.basename(folder)}`),
  ) {}

  checkpoint({ first = false } = {}): Contender {
    const git = (...args) => ({
      program: 'git',
      args: [`--git-dir=${this.directory}`, `--work-tree=${this.folder}`, ...args],
      cwd: this.folder,
    });
    return {
      before: () => {
        if (first) fs.rmSync(this.directory, { recursive: true, force: true });
        if (!fs.existsSync(this.directory)) run({ program: 'git', args: ['init', '-q', '--bare', this.directory] });
      },
      commands: () => [git('add', '-A'), git('commit', '-q', '--allow-empty', '-m', 'Checkpoint')],
    };
  }

  caughtUp() {
    const { before, commands } = this.checkpoint();
    before();
    commands().forEach(run);
    return this;
  }
}

/** On a copy, since jj writes to the repository. Undefined where jj is not installed. */
export function jujutsu(source) {
  if (spawnSync('jj', ['--version']).status !== 0) return undefined;
  const folder = once(`jj-${path.basename(source)}`, (target) =>
    run({ program: 'cp', args: ['-a', `${source}/.`, target] }),
  );
  const jj = (...args) => [{ program: 'jj', args, cwd: folder }];
  const first: Contender = {
    before: () => fs.rmSync(path.join(folder, '.jj'), { recursive: true, force: true }),
    commands: () => [...jj('git', 'init', '--colocate'), ...jj('status')],
  };
  if (!fs.existsSync(path.join(folder, '.jj'))) first.commands().forEach(run);
  return { folder, first, later: { commands: () => jj('status') } };
}

/** Blocks that nothing else shares, in MB. */
export function newSpace(directory) {
  const blocks = run({
    program: 'find',
    args: [directory, '(', '-type', 'd', '-o', '-links', '1', ')', '-printf', '%b\n'],
  });
  return (blocks.split('\n').reduce((sum, count) => sum + Number(count), 0) * 512) / 1e6;
}
