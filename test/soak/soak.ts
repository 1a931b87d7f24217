// Eight processes record 500 turns in one folder while they are killed at random and another prunes. Run: npm run soak
import assert from 'node:assert/strict';
import { randomBytes, randomInt } from 'node:crypto';
import fs from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { archiveChat, readHistory, restoreTo, writeSetting } from '../../src/checkpoints';
import { withReader } from '../../src/checkpoints/access/access';
import { Checkpoint } from '../../src/checkpoints/session/checkpoint';
import { inScene } from '../support/scene';

const WORKERS = 8;
const TURNS = Number(process.env.TURNS ?? 500);
const KILL_PERCENT = 15;

const tally = { reported: 0, killed: 0, prunes: 0, verified: 0, prunedFirst: 0 };
/** Every content that each path ever had. */
const versions = new Map();

/** The verb's JSON, or undefined if it was killed first. */
async function runOrKill(s, args, killPercent = KILL_PERCENT) {
  const { child, exited } = s.spawn([...args, '--json'], { stdio: ['ignore', 'pipe', 'inherit'] });
  const timer = randomInt(100) < killPercent ? setTimeout(() => child.kill('SIGKILL'), randomInt(40, 900)) : undefined;
  const [output, status] = await Promise.all([text(child.stdout), exited]);
  clearTimeout(timer);
  if (status === 'SIGKILL') return void tally.killed++;
  assert.equal(status, 0, `${args.join(' ')}: ${output}`);
  return JSON.parse(output);
}

function edit(s, name) {
  // Now and then enough files for a pack.
  for (let n = randomInt(25) === 0 ? 150 : randomInt(1, 6); n > 0; n--) {
    const path = `${name}/${randomInt(4)}/${randomInt(40)}`;
    const content = randomBytes(randomInt(2000));
    versions.set(path, (versions.get(path) ?? new Set()).add(`644 ${content.toString('latin1')}`));
    fs.mkdirSync(s.path(`${path}/..`), { recursive: true });
    s.write('../next', content);
    if (randomInt(4) === 0) fs.rmSync(s.path(path), { force: true });
    else fs.renameSync(s.path('../next'), s.path(path));
  }
}

/** A worker's own folder must be exactly as it was. The others were changing, so each file there is some true version. */
async function verify(s, { id, side, name, expected }) {
  const turn = readHistory(s.store).turns.find((candidate) => candidate.id === id);
  const copy = s.path(`../copy-${id}-${side}`);
  let files;
  try {
    if (side === 'before') files = (await restoreTo(s.store, id, copy)) && s.files(copy);
    else files = await withReader(s.store, (session) => filesOf(session, turn.after));
  } catch (error) {
    if (readHistory(s.store).turns.some((candidate) => candidate.id === id)) throw error;
    return void tally.prunedFirst++;
  }
  fs.rmSync(copy, { recursive: true, force: true });
  const own = Object.entries(files).filter(([path]) => path.startsWith(`${name}/`));
  assert.deepEqual(
    Object.fromEntries(own.map(([path, content]) => [path.slice(name.length + 1), content])),
    expected,
    `turn ${id} ${side}`,
  );
  for (const [path, content] of Object.entries(files))
    assert.ok(versions.get(path).has(content), `turn ${id} ${side}: ${path}`);
  tally.verified++;
}

async function filesOf(session, id) {
  const files = await (await Checkpoint.load(session, id)).all();
  const read = async ({ path, entry }) => [
    path,
    `${entry.permissions.toString(8)} ${(await session.objects.read(entry.oid)).toString('latin1')}`,
  ];
  return Object.fromEntries(await Promise.all(files.map(read)));
}

void inScene(async (s) => {
  writeSetting(s.data, 'maxAgeDays', 1e-9);
  const taken = [];
  let turns = 0;
  const worker = async (name) => {
    fs.mkdirSync(s.path(name));
    const take = async (verb, side) => {
      const report = await runOrKill(s, [verb, '--chat', name]);
      if (!report) return false;
      taken.push({ id: report.id, side, name, expected: s.files(name) });
      tally.reported++;
      await verify(s, taken.at(-1));
      return true;
    };
    while (turns < TURNS) {
      if (!(await take('start', 'before'))) continue;
      turns++;
      // One chat is archived, so that some checkpoints live through every pruning.
      if (name === 'w0') await archiveChat(s.store, name, true);
      edit(s, name);
      await take('end', 'after');
    }
  };
  const pruner = async () => {
    for (; turns < TURNS; await sleep(2000)) {
      const report = await runOrKill(s, ['prune'], 40);
      assert.deepEqual(report?.problems ?? [], []);
      if (report) tally.prunes++;
    }
  };
  await Promise.all([pruner(), ...Array.from({ length: WORKERS }, (_, i) => worker(`w${i}`))]);

  const kept = new Set(readHistory(s.store).turns.map(({ id }) => id));
  const survivors = taken.filter(({ id }) => kept.has(id));
  for (const checkpoint of survivors) await verify(s, checkpoint);
  assert.equal(
    s.sh(`git --git-dir='${s.store.file('shadow')}' fsck --full --no-dangling 2>&1 | grep -v '^notice:' || true`),
    '',
  );
  console.log({ turns, ...tally, survivors: survivors.length, fsck: 'clean' });
});
