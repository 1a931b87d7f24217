// Plays each step on a real folder and on the model, and holds one against the other.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { restoreTo } from '../../../src/checkpoints';
import type { Scene } from '../../support/scene';
import { Model, PATHS, same, SLOTS, type Folder } from './model';

/** Every line names its file, so that git finds no rename, and fixed lines keep the slots apart. */
function textOf(path, file) {
  const name = path.at(-1).repeat(30);
  return file
    .slice(0, SLOTS)
    .map((value, slot) => `${name} ${slot}\n${`${name} ${slot}=${value}\n`.repeat(1 + (value % 2))}`)
    .join('');
}

export class Player {
  private model: Model;
  /** Ignored, so no operation may touch it. */
  private secret = 0;
  private counter = 0;
  private isInTurn = false;

  constructor(
    private scene: Scene,
    readonly tally: Record<string, number>,
    /** For a folder that is set up already. */
    model?: Model,
  ) {
    const start: Folder = { a: [0, 0, 0, 0], 'd/b': [0, 0, 0, 0] };
    this.model = model ?? new Model({}, start);
    if (model) return;
    for (const path of Object.keys(start)) this.put(path, start[path]);
    scene.sh('echo .env > .gitignore; echo 0 > .env; init --template=');
  }

  async play(steps) {
    for (const step of steps) {
      await this[step.kind](step);
      assert.deepEqual(this.scene.files(), { ...this.filesOf(this.model.disk), '.env': `644 ${this.secret}\n` });
    }
    if (this.model.replaced.length > 1) await this.checkHeld(1);
  }

  async turn({ chat, actions }) {
    this.isInTurn = true;
    const before = this.model.moment();
    await this.scene.turn(() => actions.forEach((action) => this[action.kind](action)), chat);
    this.isInTurn = false;
    this.model.addTurn(chat, before);
  }

  edit({ path, slot }) {
    const file = [...(this.model.disk[path] ?? [0, 0, 0, 0])];
    file[slot] = slot === SLOTS ? 1 - file[slot] : ++this.counter;
    this.put(path, file);
  }

  delete({ path }) {
    this.put(path, undefined);
  }

  editIgnored() {
    this.scene.write('.env', `${++this.secret}\n`);
  }

  commit() {
    this.scene.sh('save');
    this.model.moveHead({ ...this.model.disk }, this.isInTurn);
  }

  /** Fast-forwards to a commit that changes one file, if git would allow it. */
  pull({ path, slot }) {
    const { disk, head } = this.model;
    if (!same(disk[path], head[path])) return;
    const file =
      slot === SLOTS && head[path]
        ? undefined
        : (head[path] ?? [0, 0, 0, 0]).map((value, i) => (i === slot % SLOTS ? ++this.counter : value));
    const change = file
      ? `M ${file[SLOTS] ? 755 : 644} inline ${path}\ndata <<END\n${textOf(path, file)}END`
      : `D ${path}`;
    const input = `commit refs/heads/upstream\ncommitter Test <test@example.com> 1 +0000\ndata 0\nfrom refs/heads/main\n${change}\n`;
    const options = { cwd: this.scene.project, env: this.scene.env };
    execFileSync('git', ['fast-import', '--quiet', '--force'], { ...options, input });
    this.scene.sh('git update-index -q --refresh || true; git merge -q --ff-only upstream');
    disk[path] = file;
    this.model.moveHead({ ...head, [path]: file }, false);
  }

  async revert({ pick, path, correction, conflicts }) {
    const { turns } = this.model;
    const turn = turns[pick % turns.length];
    const scope = { kind: 'turn', turn: turns.indexOf(turn) + 1, ...correction };
    const found =
      turn && (!path || this.model.changes(turn.before, turn.after, correction).some((change) => change.path === path));
    await this.operate(
      { kind: 'revert', scope, paths: path && [path] },
      found && this.model.revertTurns([turn], correction, path),
      conflicts,
    );
  }

  async restore({ pick, correction, keepMine, conflicts }) {
    const { turns } = this.model;
    const turn = turns[pick % turns.length];
    const own = turns.slice(turns.indexOf(turn)).filter(({ chat }) => chat === turn.chat);
    const expected =
      turn && (keepMine ? this.model.revertTurns(own.reverse(), correction) : this.model.restore(turn, correction));
    await this.operate(
      { kind: 'restore', turn: turns.indexOf(turn) + 1, ...correction, keepMine },
      expected,
      conflicts,
    );
  }

  async apply({ pick, path, conflicts }) {
    const { turns } = this.model;
    const turn = turns[pick % turns.length];
    const found =
      turn &&
      (!path ||
        this.model.changes(turn.before, turn.after, { withCommits: true }).some((change) => change.path === path));
    const scope = { kind: 'turn', turn: turns.indexOf(turn) + 1 };
    await this.operate(
      { kind: 'apply', scope, paths: path && [path] },
      found && this.model.apply(turn, path),
      conflicts,
    );
  }

  /** A turn in a new worktree, which is then applied here. */
  async attempt({ actions, isRemoved, conflicts }) {
    const folder = `${this.scene.root}/attempt-${++this.counter}`;
    this.scene.sh(`git worktree add -q --detach ${folder}`);
    const { head } = this.model;
    const there = new Player(
      Object.assign(Object.create(this.scene), { project: folder }),
      {},
      new Model({ ...head }, head),
    );
    there.counter = this.counter;
    await there.turn({ chat: 'one', actions });
    this.counter = there.counter;
    const request = { kind: 'apply', scope: { kind: 'turn', turn: 1 }, from: there.scene.store.id };
    if (isRemoved) this.scene.sh(`git worktree remove --force ${folder}`);
    await this.operate(request, this.model.apply(there.model.turns[0]), conflicts);
  }

  async discard() {
    await this.operate({ kind: 'revert', scope: { kind: 'uncommitted' } }, this.model.discard(), undefined);
  }

  async undo({ conflicts }) {
    await this.operate({ kind: 'undo' }, this.model.reverse('undo'), conflicts);
  }

  async redo({ conflicts }) {
    await this.operate({ kind: 'redo' }, this.model.reverse('redo'), conflicts);
  }

  private async operate(request, expected, conflicts) {
    const [repository, operations] = [this.scene.files('.git'), this.model.replaced.length];
    const refused = expected ? this.model.carryOut(request.kind, expected, conflicts) : [];
    const conflictCode = request.kind === 'undo' || request.kind === 'redo' ? 'changed-since' : 'conflict';
    const code = !expected ? 'not-found' : refused.length > 0 ? conflictCode : undefined;
    const attempt = () => this.scene.apply(request, { conflicts });
    const operated = this.model.replaced.length > operations;
    if (code) {
      const { paths } = await this.scene.refuses(code, attempt);
      if (expected) assert.deepEqual([...paths].sort(), refused);
    } else {
      assert.equal((await attempt()).operation?.id, operated ? operations + 1 : undefined);
    }
    if (operated) await this.checkHeld(operations + 1);
    assert.deepEqual(this.scene.files('.git'), repository);
    const outcome = `${request.kind} ${code ?? (operated ? 'applied' : 'empty')}`;
    this.tally[outcome] = (this.tally[outcome] ?? 0) + 1;
  }

  /** Nothing is lost: all that an operation replaced can be had back. */
  private async checkHeld(operation) {
    const copy = `${this.scene.root}/copy-${++this.counter}`;
    await restoreTo(this.scene.store, `op:${operation}`, copy);
    assert.deepEqual(this.scene.files(copy), this.filesOf(this.model.replaced[operation - 1]));
  }

  private filesOf(folder) {
    const files = PATHS.filter((path) => folder[path]).map((path) => [
      path,
      `${folder[path][SLOTS] ? 755 : 644} ${textOf(path, folder[path])}`,
    ]);
    return { '.gitignore': '644 .env\n', ...Object.fromEntries(files) };
  }

  private put(path, file) {
    this.model.disk[path] = file;
    if (!file) return fs.rmSync(this.scene.path(path), { force: true });
    this.scene.write(path, textOf(path, file));
    fs.chmodSync(this.scene.path(path), file[SLOTS] ? 0o755 : 0o644);
  }
}
