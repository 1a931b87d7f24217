import assert from 'node:assert/strict';
import { program } from '../../src/cli/program';
import { scenario } from '../support/scene';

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
