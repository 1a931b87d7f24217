// What a turn took out of a repository, and the way back.
import type { Dropped, DroppedTip } from '../app';
import { quoteForShell } from '../system/shell-quoting';
import { headline } from '../system/text';
import { gitIn, shortId } from './commits';
import { count } from './phrases';

export function droppedText(turn: number, dropped: Dropped): string {
  const { root } = dropped;
  if (dropped.what === 'repository')
    return `Turn ${turn} deleted ${root && `${root}/`}.git, whose HEAD was ${shortId(dropped.head)}. Turnback has no copy of it: a restore brings back files, but no commits, branches or stashes. Only a clone or a backup has those.`;
  const { tips } = dropped;
  const them = tips.length === 1 ? 'it' : 'them';
  return `Turn ${turn} dropped ${tips.map(tipText).join(', ')}${root && ` in ${root}`}. Until git cleans up, this brings ${them} back: ${recoveryCommand(dropped)}`;
}

export function recoveryCommand({ root, tips }: Dropped & { what: 'commits' }): string {
  return tips.map((tip) => `${gitIn(root)} ${wayBack(tip)}`).join('; ');
}

function tipText({ id, subject, branch, stash, commits }: DroppedTip): string {
  const named = `${shortId(id)} ("${headline(subject, 40)}")`;
  if (stash !== undefined) return `the stash ${named}`;
  if (branch !== undefined) return `the branch ${branch} at ${named}`;
  return commits === 1 ? `the commit ${named}` : `${count(commits, 'commit')} up to ${named}`;
}

function wayBack({ id, branch = `recovered-${shortId(id)}`, stash }: DroppedTip): string {
  if (stash !== undefined) return `stash store -m recovered ${shortId(id)}`;
  return `branch ${/^\w[\w./-]*$/.test(branch) ? branch : `-- ${quoteForShell(branch)}`} ${shortId(id)}`;
}
