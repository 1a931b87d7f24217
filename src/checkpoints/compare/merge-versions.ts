import type { Entry } from '../git/entry';
import type { Session } from '../session/session';
import { mergeEntries } from './merge';

/** `ours` with the change from `ancestor` to `theirs`, where any of them may be no file. */
export async function mergeVersions(
  session: Session,
  ancestor?: Entry,
  ours?: Entry,
  theirs?: Entry,
): Promise<Entry | undefined | 'overlap'> {
  if (ancestor && ours && theirs) {
    const merged = await mergeEntries(session.objects, ancestor, ours, theirs);
    return typeof merged === 'string' ? 'overlap' : merged;
  }
  if (ours?.oid === theirs?.oid || theirs?.oid === ancestor?.oid) return ours;
  return ours?.oid === ancestor?.oid ? theirs : 'overlap';
}
