// This build beside an earlier one. With no other contenders there is time for the rounds that a few percent need.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { endRecorders, Turnback } from './contenders';
import { git, kernel, OTHER_DISK, sample, sourceFiles, spread, switchToNewBranch, touchUp } from './projects';
import { against, race, report, run, settle, summarize, type Contender } from './timing';
import { callsIn, warmUp } from './waits';

type Builds = Record<'own' | 'baseline', Turnback>;

export function besideBaseline(dist: string | undefined, rounds: number) {
  if (!dist) return console.log('\nSet BENCH_BASELINE to compare with an earlier build.');
  const buildsOn = (folder: string, { parent = '', ...settings } = {}): Builds => {
    const place = (name: string) => (parent ? { data: path.join(parent, name) } : { name });
    return {
      own: new Turnback(folder, { ...place('own'), ...settings }).reset(),
      baseline: new Turnback(folder, { ...place('baseline'), dist }).reset(),
    };
  };

  const first = (build: Turnback) => build.prompt({ first: true });
  compare('First checkpoint, kernel', rounds, buildsOn(kernel()), first);
  compare('The same on another disk', rounds, buildsOn(kernel(), { parent: OTHER_DISK }), first);
  endRecorders();
  fs.rmSync(OTHER_DISK, { recursive: true });
  compare('First checkpoint, no repository', rounds, buildsOn(sample(20_000, { repository: false })), first);

  const switching = buildsOn(kernel());
  for (const build of Object.values(switching)) build.turn();
  const { folder } = switching.own;
  compare(
    'After a switch',
    Math.ceil(rounds / 4),
    switching,
    (build) => build.prompt(),
    () => switchToNewBranch(folder),
  );
  git(folder, 'checkout', '-q', 'main');

  // The first release takes no steps.
  const alone = { recorder: false, steps: false };
  hooks('2,000 files', 5 * rounds, buildsOn(sample(2000, { repository: true }), alone));
  hooks('kernel', 5 * rounds, buildsOn(kernel(), alone));
  commands(3 * rounds, buildsOn(kernel()));
}

function hooks(title: string, rounds: number, builds: Builds) {
  const { work, shell, edit } = callsIn(builds.own.folder);
  for (const build of Object.values(builds)) warmUp(build);
  compare(`A prompt with no recorder, ${title}`, rounds, builds, (build) => ({ ...build.prompt(), before: work }));
  for (const build of Object.values(builds)) run(build.hook('UserPromptSubmit'));
  for (const call of [shell, edit])
    compare(`Both hooks of ${call[0]}, no recorder or steps, ${title}`, rounds, builds, (build) => ({
      commands: () => build.call(...call),
    }));
}

function commands(rounds: number, builds: Builds) {
  const { own, baseline } = builds;
  const files = spread(sourceFiles(own.folder), 10);
  settle();
  own.turn(() => baseline.turn(() => touchUp(own.folder, files)));
  for (const verb of ['changes', 'log'])
    compare(`${verb}, kernel`, rounds, builds, (build) => ({ commands: () => [build.cli(verb)] }));
  for (const [verb, target, changed] of [
    ['revert', files[5], 1],
    ['restore', '1', 10],
  ])
    compare(`${verb}, kernel`, rounds, builds, (build) => ({
      commands: () => [build.cli(verb, target, '--yes')],
      after: () => assert.equal(build.json('undo').files.length, changed),
    }));
}

/** Round by round, since the machine's speed drifts. */
function compare(
  title: string,
  rounds: number,
  builds: Builds,
  work: (build: Turnback) => Contender,
  beforeRound?: () => unknown,
) {
  const times = race(rounds, { Turnback: work(builds.own), baseline: work(builds.baseline) }, beforeRound);
  const { median } = summarize(times.Turnback.times.map((time, round) => time / times.baseline.times[round]));
  report(title, times, against('times as long', median, 'at most', 1));
}
