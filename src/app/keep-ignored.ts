// `keepIgnored` stores secrets, so it is off until the person agrees. The terminal and the editor ask only once between them.
import path from 'node:path';
import { readSettings, type DataDirectory } from '../checkpoints';
import { replaceFile, statOf } from '../system/files';

const ASKED = 'asked-keep-ignored';

/** True the first time that it is called with the setting off. */
export function takeKeepIgnoredQuestion(data: DataDirectory): boolean {
  const marker = path.join(data.path, ASKED);
  if (readSettings(data).settings.keepIgnored || statOf(marker)) return false;
  replaceFile(marker, '');
  return true;
}
