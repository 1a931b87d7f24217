// The entry of dist/cli.js. dist/verbs.js is main.ts.
import { runCompiled } from '../system/compiled-code';

// These are rare, so one cache for all verbs would have stopped learning before their first use.
const writesFiles = /^(revert|restore|apply|undo|redo)$/.test(process.argv[2] ?? '');
runCompiled(__dirname, 'verbs', writesFiles ? 'writing-verbs' : 'verbs');
