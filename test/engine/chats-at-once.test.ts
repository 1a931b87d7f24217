import assert from 'node:assert/strict';
import fc from 'fast-check';
import { addComment, blameFile, endTurn, turnsOfFile } from '../../src/checkpoints';
import { inScene, scenario, thirty, type Scene } from '../support/scene';

const hearer = async (scene: Scene, path) =>
  (await addComment(scene.store, { path, first: 1, last: 1, text: 'Why?' })).chat;

describe('chats that work in one folder at once', () => {
  it('are each blamed for their own lines, and a comment goes to the last that wrote the file', async () => {
    const move = fc.record({
      chat: fc.constantFrom('a', 'b', 'c'),
      does: fc.constantFrom('write', 'write', 'run', 'run', 'look', 'end'),
      path: fc.constantFrom('f', 'g'),
      at: fc.nat(5),
    });
    const check = (moves) =>
      inScene(async (scene) => {
        scene.sh('seq 5 | tee f > g');
        const [running, turnOfLine, lastWriter] = [new Map(), new Map(), new Map()];
        for (const [i, { chat, does, path, at }] of moves.entries()) {
          if (!running.has(chat)) running.set(chat, { id: (await scene.start(chat)).id, leftToOthers: new Set() });
          const turn = running.get(chat);
          if (does === 'end') {
            await endTurn(scene.store, chat);
            running.delete(chat);
          } else if (does === 'look') await scene.toolRuns('true', chat);
          else {
            const lines = scene.read(path).split('\n');
            lines.splice(at, 0, `line-${i}`);
            // A command's step leaves out a file that another chat's file tool has written.
            if (does === 'run' && !turn.leftToOthers.has(path))
              await scene.toolRuns(`printf '${lines.join('\n')}' > ${path}`, chat);
            else {
              await scene.toolWrites(path, lines.join('\n'), chat);
              for (const other of running.values()) if (other !== turn) other.leftToOthers.add(path);
            }
            turnOfLine.set(`line-${i}`, turn.id);
            lastWriter.set(path, chat);
          }
        }
        for (const path of ['f', 'g']) {
          const blamed = await blameFile(scene.store, { path });
          const expected = blamed.map(({ text }) => ({ text, turn: turnOfLine.get(text) }));
          assert.deepEqual(blamed, expected);
          assert.equal(await hearer(scene, path), lastWriter.get(path));
        }
      });
    await fc.assert(fc.asyncProperty(fc.array(move, { minLength: 4, maxLength: 14 }), check), {
      seed: Number(process.env.SEED ?? 5),
      numRuns: Number(process.env.SEQUENCES ?? 20),
    });
  });

  scenario("are not listed for each other's files", async (scene) => {
    scene.sh('mkdir d; seq 30 | tee d/f > g');
    for (const chat of ['one', 'two']) await scene.start(chat);
    await scene.toolWrites('d/f', thirty({ 1: 'one' }), 'one');
    await scene.toolWrites('g', thirty({ 1: 'two' }), 'two');
    for (const chat of ['one', 'two']) await endTurn(scene.store, chat);
    const turnsOf = async (path) => (await turnsOfFile(scene.store, path)).map(({ turn }) => turn);
    assert.deepEqual([await turnsOf('d/f'), await turnsOf('d'), await turnsOf('g')], [[1], [1], [2]]);
  });
});

describe('a comment', () => {
  scenario('passes over a chat that only pulled the file, or in whose turn the person saved it', async (scene) => {
    scene.sh('seq 30 > f; init; git checkout -qb up; line f 10 pulled; save; git checkout -q main');
    await scene.turn('line f 1 written; save', 'writer');
    await scene.turn('git merge -q --no-edit up', 'puller');
    await scene.turn(() => scene.save('f', thirty({ 1: 'written', 10: 'pulled', 20: 'typed' }))(), 'bystander');
    assert.equal(await hearer(scene, 'f'), 'writer');
  });
});
