import type { Verb } from './verb';
import { adoptVerb } from './verbs/adopt';
import { applyVerb } from './verbs/apply';
import { archiveVerb } from './verbs/archive';
import { blameVerb } from './verbs/blame';
import { catVerb } from './verbs/cat';
import { changesVerb } from './verbs/changes';
import { commentVerb } from './verbs/comment';
import { configVerb } from './verbs/config';
import { connectVerb } from './verbs/connect';
import { diffVerb } from './verbs/diff';
import { disconnectVerb } from './verbs/disconnect';
import { doctorVerb } from './verbs/doctor';
import { exportVerb } from './verbs/export';
import { forgetVerb } from './verbs/forget';
import { forkVerb } from './verbs/fork';
import { hookVerb } from './verbs/hook';
import { keepVerb } from './verbs/keep';
import { logVerb } from './verbs/log';
import { pruneVerb } from './verbs/prune';
import { checkpointVerb, endVerb, startVerb } from './verbs/record-by-hand';
import { resendVerb } from './verbs/resend';
import { restoreVerb } from './verbs/restore';
import { revertVerb } from './verbs/revert';
import { rewindVerb } from './verbs/rewind';
import { runVerb } from './verbs/run';
import { showVerb } from './verbs/show';
import { redoVerb, undoVerb } from './verbs/undo';

/** In the order of the help. */
export const VERBS: Verb[] = [
  logVerb,
  showVerb,
  changesVerb,
  diffVerb,
  catVerb,
  blameVerb,
  commentVerb,
  keepVerb,
  revertVerb,
  restoreVerb,
  applyVerb,
  undoVerb,
  redoVerb,
  rewindVerb,
  resendVerb,
  forkVerb,
  exportVerb,
  startVerb,
  endVerb,
  runVerb,
  checkpointVerb,
  connectVerb,
  disconnectVerb,
  hookVerb,
  doctorVerb,
  configVerb,
  archiveVerb,
  forgetVerb,
  pruneVerb,
  adoptVerb,
];
