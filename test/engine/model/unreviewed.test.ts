// Every line is unique and says who wrote it, so the model is just the set of agents' lines that were accepted.
// For a long run: SEQUENCES=2000 SEED=1 npx mocha test/engine/model/unreviewed.test.ts
import assert from 'node:assert/strict';
import fs from 'node:fs';
import fc from 'fast-check';
import { keep, listChanges, planOperation, prune, readHistory, reopenKept } from '../../../src/checkpoints';
import { asShown, inScene, type Scene } from '../../support/scene';
import { addedByHunk, UNREVIEWED, unreviewed } from '../../support/unreviewed';

const PATHS = ['a', 'b', 'd/c'];

const step = (kind, fields = {}) => fc.record({ kind: fc.constant(kind), ...fields }, { noNullPrototype: true });
const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const [path, pick] = [fc.constantFrom('a', ...PATHS), fc.nat(11)];
const splice = { path, at: pick, removes: fc.nat(2), adds: fc.nat(3) };
const change = weighted(
  [8, step('edit', splice)],
  [1, step('remove', { path })],
  [1, step('rename', { path, to: path })],
  [2, step('commit')],
);
const turn = step('turn', {
  hasSteps: fc.boolean(),
  actions: fc.array(weighted([6, change], [1, step('save', splice)]), { minLength: 1, maxLength: 3 }),
});
const anyStep = weighted(
  [6, turn],
  [4, change],
  [3, step('git', { command: fc.constantFrom('stash -u', 'stash pop', 'stash pop', 'checkout -', 'checkout -') })],
  [
    4,
    step('operate', {
      pick,
      what: fc.constantFrom('revert', 'restore', 'apply', 'unreviewed', 'undo', 'undo', 'redo'),
    }),
  ],
  [
    4,
    step('keep', {
      pick,
      inTurn: fc.boolean(),
      hunk: fc.option(pick, { nil: undefined, freq: 2 }),
      isUndone: fc.boolean(),
    }),
  ],
  [1, step('upkeep')],
);

class Reviewer {
  private accepted = new Set<string>();
  private counter = 0;
  private author = 'mine';
  private hasSteps = false;

  constructor(
    private s: Scene,
    private tally: Record<string, number>,
  ) {
    s.sh(
      'for f in a b; do for i in 1 2 3 4 5 6 7 8; do echo "first line $i of $f"; done > $f; done; init --template=; git checkout -qb work',
    );
  }

  async play(steps) {
    let earlier = new Set<string>();
    const seen = new Set<string>();
    for (const next of steps) {
      await this[next.kind](next);
      const diff = await unreviewed(this.s);
      const onDisk = new Set(PATHS.flatMap((file) => this.linesOf(file)));
      for (const line of [...onDisk].filter((each) => each.startsWith('agent') && !this.accepted.has(each))) {
        assert.ok(diff.includes(`+${line}`), `"${line}" left Unreviewed after ${JSON.stringify(next)}`);
        if (seen.has(line) && !earlier.has(line)) this.count('came back');
        seen.add(line);
      }
      earlier = onDisk;
      await this.checkRevert(diff);
    }
    await keep(this.s.store, { scope: UNREVIEWED });
    assert.deepEqual((await listChanges(this.s.store, UNREVIEWED)).files, []);
  }

  async turn({ hasSteps, actions }) {
    await this.s.turn(async () => {
      [this.author, this.hasSteps] = ['agent', hasSteps];
      for (const action of actions) await this[action.kind](action);
      [this.author, this.hasSteps] = ['mine', false];
    });
  }

  async edit(edit) {
    const text = this.spliced(edit, this.author);
    if (this.hasSteps) await this.s.toolWrites(edit.path, text);
    else this.s.write(edit.path, text);
  }

  async save(edit) {
    await this.s.save(edit.path, this.spliced(edit, 'mine'))();
  }

  async remove({ path: file }) {
    await this.shell(`rm -f ${file}`);
  }

  /** Unrelated files of a few lines would pass for edits of each other, so a name is only ever taken when it is free. */
  async rename({ path: file, to }) {
    if (fs.existsSync(this.s.path(file)) && !fs.existsSync(this.s.path(to)))
      await this.shell(`mkdir -p d; mv ${file} ${to}`);
  }

  async commit() {
    await this.shell('save');
    if (this.author === 'mine')
      for (const line of this.s.sh('git show --no-renames').match(/^\+.*/gm) ?? []) this.accepted.add(line.slice(1));
  }

  git({ command }) {
    // A pop that would conflict is not made, since markers are nobody's lines.
    const guard = command === 'stash pop' ? 'git diff --quiet HEAD && git diff --quiet HEAD stash^ 2>/dev/null &&' : '';
    this.s.sh(`${guard} git ${command} -q >/dev/null 2>&1 || true`);
  }

  async operate({ pick: number, what }) {
    const id = this.turnAt(number);
    const scope = what === 'unreviewed' ? UNREVIEWED : { kind: 'turn', turn: id };
    const request = { kind: what === 'unreviewed' ? 'revert' : what, scope, turn: id };
    await this.s
      .apply(request, { conflicts: 'overwrite' })
      .catch((error) => assert.equal(asShown(error).code, 'not-found', error.stack));
    if (what === 'unreviewed') assert.deepEqual(await unreviewed(this.s), []);
  }

  async keep({ pick: number, inTurn, hunk, isUndone }) {
    const scope = inTurn ? ({ kind: 'turn', turn: this.turnAt(number) } as const) : UNREVIEWED;
    const { files } = await listChanges(this.s.store, scope);
    const file = files[number % files.length];
    if (!file) return;
    const all = await addedByHunk(this.s, scope, file.path);
    const hunks = hunk === undefined || all.length === 0 ? undefined : [(hunk % all.length) + 1];
    const lines = hunks ? all[hunks[0] - 1] : all.flat();
    const { moves } = await keep(this.s.store, { scope, paths: [file.path], hunks });
    if (!inTurn)
      assert.deepEqual(
        (await this.listed()).filter((line) => lines.includes(line)),
        [],
      );
    if (isUndone) await reopenKept(this.s.store, moves);
    else for (const line of lines) this.accepted.add(line);
    if (moves.length > 0) this.count(isUndone ? 'taken back' : 'kept');
  }

  async upkeep() {
    await prune(this.s.data);
  }

  /** A revert that would take a line of the person's stops to ask. One that an agent moved is only put back. */
  private async checkRevert(diff: string[]) {
    const taken = diff.filter((line) => line.startsWith('+mine') && !diff.includes(`-${line.slice(1)}`));
    if (taken.length === 0) return;
    const { files } = await planOperation(this.s.store, { kind: 'revert', scope: UNREVIEWED });
    assert.ok(
      files.some(({ conflict }) => conflict),
      `A revert would silently take ${taken.join(', ')}`,
    );
    this.count('conflict');
  }

  private async listed() {
    return (await unreviewed(this.s)).filter((line) => line.startsWith('+')).map((line) => line.slice(1));
  }

  private spliced({ path: file, at, removes, adds }, author: string) {
    const lines = this.linesOf(file);
    const added = Array.from({ length: adds || Number(!removes) }, () => `${author} wrote line ${++this.counter}`);
    lines.splice(at % (lines.length + 1), removes, ...added);
    return lines.map((line) => `${line}\n`).join('');
  }

  private linesOf(file: string) {
    return this.s.read(file)?.split('\n').slice(0, -1) ?? [];
  }

  private async shell(command: string) {
    if (this.hasSteps) await this.s.toolRuns(command);
    else this.s.sh(command);
  }

  private turnAt(number: number) {
    const { turns } = readHistory(this.s.store);
    return turns[number % turns.length].id;
  }

  private count(what: string) {
    this.tally[what] = (this.tally[what] ?? 0) + 1;
  }
}

describe('random turns, edits, commits, stashes, switches, operations and keeps', () => {
  it("leave every agent's line unreviewed until it is kept, committed by the person, or gone", async function () {
    this.timeout(0);
    const [numRuns, seed] = [Number(process.env.SEQUENCES ?? 20), Number(process.env.SEED ?? 3)];
    const sequence = fc
      .tuple(turn, fc.array(anyStep, { minLength: 4, maxLength: 12, size: 'max' }))
      .map((parts) => parts.flat());
    const tally = {};
    await fc.assert(
      fc.asyncProperty(sequence, (steps) => inScene((scene) => new Reviewer(scene, tally).play(steps))),
      { numRuns, seed },
    );
    if (process.env.SEQUENCES) console.log(tally);
    for (const what of ['kept', 'taken back', 'came back', 'conflict']) assert.ok(tally[what], `Never seen: ${what}.`);
  });
});
