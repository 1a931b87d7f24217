// Runs test/ui in code-server, or with --oldest its main flow in the oldest supported editor. Other arguments go to mocha.
import { CODE_SERVER, install, OPENVSCODE_SERVER } from './editors/browser-builds';
import { runOffline } from './editors/offline';

const given = process.argv.slice(2);
const isOldest = given[0] === '--oldest';
const build = isOldest ? OPENVSCODE_SERVER : CODE_SERVER;
install(build);
const mocha = [require.resolve('mocha/bin/mocha.js'), '--config', 'test/ui/mocharc.json'];
process.exitCode = runOffline([...mocha, ...(isOldest ? ['--grep', '^The main flow'] : given)], {
  TURNBACK_TEST_EDITOR: build.name,
});
