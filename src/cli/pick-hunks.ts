// `-p`: asks about one hunk after another. Nothing is done until the last answer.
import { Option } from 'commander';
import type { FilePieces, ShownFile } from '../app';
import { TurnbackError } from '../wording';
import { ask, type Call } from './call';
import { patchLines } from './patch-text';
import { stylesFor } from './terminal';

type Answer = keyof typeof ANSWERS;

const ANSWERS = {
  y: 'yes',
  n: 'no',
  a: 'yes, and to the rest of this file',
  d: 'no, and to the rest of this file',
  q: 'no, and to all the rest; earlier answers count',
};

const RESTS = {
  addition: 'new file',
  deletion: 'deletion',
  rename: 'rename',
  mode: 'change of mode',
  change: 'change',
};

export function patchOption(): Option {
  return new Option('-p, --patch', 'choose hunk by hunk').conflicts(['hunk', 'yes']);
}

export function requireTerminal({ canAsk }: Call): void {
  if (!canAsk)
    throw new TurnbackError(
      'needs-confirmation',
      'Nothing was changed: -p asks on a terminal. A script can name hunks with --hunk, as diff -U0 counts them.',
    );
}

/** `verb` starts each question. */
export async function pickHunks(verb: string, files: FilePieces[]): Promise<ShownFile[]> {
  const styles = stylesFor(process.stderr);
  const total = files.reduce((sum, { hunks }) => sum + Math.max(1, hunks.length), 0);
  const picked: ShownFile[] = [];
  let passed = 0;
  for (const { path, afterId, patch, hunks, rest } of files) {
    let standing: Answer | undefined;
    const agrees = async (what: string, text: string, place: number): Promise<boolean> => {
      const question = styles.bold(styles.blue(`(${passed + place}/${total}) ${verb} this ${what} [y,n,a,d,q,?]? `));
      const answer = standing ?? (await answerTo(question, patchLines(styles, text)));
      if (answer !== 'y' && answer !== 'n') standing = answer;
      return answer === 'y' || answer === 'a';
    };
    const keys: string[] = [];
    for (const [i, hunk] of hunks.entries())
      if (await agrees('hunk', (i === 0 ? patch : '') + hunk.patch, i + 1)) keys.push(hunk.key);
    const places = Math.max(1, hunks.length);
    if (rest && keys.length === hunks.length && (await agrees(RESTS[rest], patch, places)))
      picked.push({ path, afterId });
    else if (keys.length > 0) picked.push({ path, afterId, hunks: keys });
    if (standing === 'q') break;
    passed += places;
  }
  return picked;
}

async function answerTo(question: string, details: string[]): Promise<Answer> {
  const typed = await ask(question, details);
  if (typed === undefined) throw new TurnbackError('cancelled', 'Nothing was changed.');
  const letter = /^(yes|no|quit|.)$/i.test(typed) ? typed.charAt(0).toLowerCase() : '';
  if (letter in ANSWERS) return letter as Answer;
  const help = Object.entries(ANSWERS).map(([key, meaning]) => `${key} - ${meaning}`);
  return answerTo(question, [...help, 'Ctrl+C - stop, and change nothing']);
}
