// Installs the oldest supported editor while there is a network, then runs the main flow in it without one.
import { spawnSync } from 'node:child_process';
import { install, OPENVSCODE_SERVER } from './editors/browser-builds';

install(OPENVSCODE_SERVER);
const mocha = [process.execPath, require.resolve('mocha/bin/mocha.js'), '--config', 'test/ui/mocharc.json'];
const { status } = spawnSync('sh', ['scripts/loopback-only.sh', ...mocha, '--grep', '^The main flow'], {
  stdio: 'inherit',
  env: { ...process.env, TURNBACK_TEST_EDITOR: OPENVSCODE_SERVER.name },
});
process.exitCode = status ?? 1;
