import type { NoteNode } from '../../views/changes/changes-nodes';
import type { Editor } from '../../views/editor';
import { command, notify, type Actions } from '../../views/messages';
import { noteText } from '../../views/text/engine-words';

/** A note in full, with what can be done about it. */
export function showNote(_: Editor, node: NoteNode): void {
  notify(node.note.kind === 'recording-failed' ? 'error' : 'info', noteText(node.note), actionsFor(node));
}

function actionsFor(node: NoteNode): Actions {
  switch (node.note.kind) {
    case 'left-out':
      return { 'Include…': command('includeLeftOut', node), 'Change Limits': command('openSettings') };
    case 'checkout-moved':
      return node.note.hidden ? { 'Include Committed Changes': command('includeCommitted') } : {};
    case 'interrupted':
    case 'overlap':
      return { 'Choose Files to Revert…': command('revertSelected') };
    case 'folder-removed':
      return { 'Recover…': command('recoverFolder', node) };
    case 'earlier-history':
      return { Adopt: command('adoptEarlierHistory', node) };
    case 'recording-off':
      return { 'Turn On': command('turnRecordingOn', node) };
    case 'recording-failed':
      return { 'Try Again': command('retryRecording', node), 'Check Agents': command('doctor') };
    case 'late':
    case 'settings':
      return { 'Open Settings': command('openSettings') };
    default:
      return {};
  }
}
