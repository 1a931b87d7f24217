// Some of the engine's sentences end in a verb or a flag of the command line. Here a button does that job.
import { hasCode, messageOf, type Note } from '../../checkpoints';

const RECORDING_OFF = 'Recording is off, so no turn is recorded and nothing can be taken back.';
const FOLDER_REMOVED = 'The folder is gone. Its turns can still be read, and recovered into a new folder.';

export function noteText({ kind, message }: Note): string {
  switch (kind) {
    case 'recording-off':
      return RECORDING_OFF;
    case 'folder-removed':
      return FOLDER_REMOVED;
    case 'checkout-moved':
      return withOperationNames(message.replace(' Use exact to include them.', ''));
    case 'still-staged':
      return message.replace('with git restore --staged', 'in Source Control');
    default:
      return message;
  }
}

export function errorText(error: unknown): string {
  if (hasCode(error, 'recording-off')) return `${RECORDING_OFF} Nothing was done.`;
  // A chat's id is of use only as an argument.
  if (hasCode(error, 'busy')) return messageOf(error).replace(/" \([\w.:-]+\) (?=is |in )/, '" ');
  return hasCode(error, 'folder-removed') ? `${FOLDER_REMOVED} Nothing was done.` : messageOf(error);
}

/** Such as "Restore to before operation 3", where the command line says `op:3`. */
export function withOperationNames(title: string): string {
  return title.replace(/\b(before|since|in|Revert) op:(\d+)\b/g, '$1 operation $2');
}
