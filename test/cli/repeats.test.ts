import assert from 'node:assert/strict';
import { program } from '../../src/cli/program';
import { scenario, thirty } from '../support/scene';

describe('a repeated option', () => {
  it('is collected or refused, on every verb', () => {
    const outcomes = program().commands.flatMap((verb) =>
      verb.options
        .filter(({ required, optional }) => required || optional)
        .map((option) => {
          const flag = option.long ?? option.short;
          const [one, other] = option.argChoices ?? ['1', '2'];
          const fresh = program().commands.find((command) => command.name() === verb.name());
          try {
            fresh.parseOptions([flag, one, flag, other]);
          } catch (error) {
            assert.deepEqual(
              [error.code, error.message],
              ['usage', `${flag} takes one value, and was given more than once.`],
            );
            return 'refused';
          }
          assert.deepEqual(
            [fresh.getOptionValue(option.attributeName())].flat().map(String),
            [one, other],
            `${verb.name()} ${flag}`,
          );
          return 'collected';
        }),
    );
    assert.ok(outcomes.length > 30);
  });

  scenario('takes every hunk in one operation, or none if one is not there', async (s) => {
    s.sh('seq 30 > f');
    await s.turn('line f 3 one; line f 9 two; line f 15 three');
    s.sh('line f 25 mine');
    assert.match(s.run(['revert', '--hunk', '1', '--hunk', '4', '--yes']).stderr, /no hunk 4/);
    const { title } = s.json('revert', 'f', '--hunk', '3', '--hunk', '1', '--hunk', '3', '--yes');
    assert.deepEqual([title, s.read('f')], ['Revert hunks 1, 3 of f in turn 1', thirty({ 9: 'two', 25: 'mine' })]);
    await s.undo();
    assert.equal(s.read('f'), thirty({ 3: 'one', 9: 'two', 15: 'three', 25: 'mine' }));
  });

  scenario('changes nothing when it is refused, and passes with the same value', async (s) => {
    await s.turn('echo 1 > a');
    await s.turn('echo 1 > b');
    for (const args of [
      ['revert', '--turn', '1', '--turn=2'],
      ['-C', '..', 'revert', '-C', '.'],
    ]) {
      const { status, stdout } = s.run([...args, '--yes', '--json']);
      assert.deepEqual([status, JSON.parse(stdout).error.code], [2, 'usage']);
    }
    s.json('revert', '--turn', '1', '--turn', '1', '--yes', '--yes');
    assert.deepEqual(Object.keys(s.files()), ['b']);
  });
});
