import type { DataDirectory } from '../../checkpoints';
import { withCodexServer } from '../codex-server';
import { isOurCommand } from './hook-command';

/** Only asks: approving is for the person. Undefined if Codex could not be asked. */
export async function awaitsApproval(data: DataDirectory): Promise<boolean | undefined> {
  try {
    const answer = await withCodexServer(data, data.userHome, (request) =>
      request('hooks/list', { cwds: [data.userHome] }),
    );
    const hooks = answer.list('data').flatMap((place) => place.list('hooks'));
    const ours = hooks.filter((hook) => isOurCommand(hook.text('command')));
    if (ours.length === 0) return undefined;
    return ours.some(
      (hook) => !['trusted', 'managed'].includes(hook.text('trustStatus') ?? '') || hook.get('enabled').value === false,
    );
  } catch {
    return undefined;
  }
}
