// A file's unreviewed lines, for the ordinary editor.
import {
  hunksInText,
  readWaitingHunks,
  Store,
  type StoreAddress,
  type TypedHunk,
  type WaitingHunk,
} from '../../checkpoints';
import { decodeText } from '../../system/text';

/** Both sides as an editor holds them, but with LF for every line end. */
export interface WaitingText {
  before: string;
  after: string;
  hunks: WaitingHunk[];
}

/** Undefined unless the file is there and has unreviewed lines. */
export async function waitingTextOf({
  store,
  path,
}: {
  store: StoreAddress;
  path: string;
}): Promise<WaitingText | undefined> {
  const { hunks = [], contents } = (await readWaitingHunks(Store.at(store), path)) ?? {};
  if (!contents || hunks.length === 0) return undefined;
  const textOf = (bytes: Buffer): string => withLf(decodeText(bytes));
  return { before: textOf(contents.before), after: textOf(contents.after), hunks };
}

export function waitingHunksIn({ before, after, hunks, text }: WaitingText & { text: string }): TypedHunk[] {
  const linesOf = (whole: string): string[] => whole.match(/[^\n]*\n|[^\n]+/g) ?? [];
  return hunksInText(linesOf(before), linesOf(after), hunks, linesOf(withLf(text)));
}

function withLf(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}
