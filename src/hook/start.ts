// The entry of dist/start.js, which the launcher runs.
import { runCompiled } from '../system/compiled-code';

// A tool's hooks run other code than a turn's, and come far more often. Each kind loads only what it uses.
const isForTool = /tool/i.test(process.argv[4] ?? '');
runCompiled(__dirname, 'hook', isForTool ? 'tool-hook' : 'hook');
