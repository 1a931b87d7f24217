// The entry of dist/hook.js: `turnback hook` without the rest of the command line, and with the same arguments.
import { runHook } from './run-hook';

void runHook(process.argv.slice(3));
