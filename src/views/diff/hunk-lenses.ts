import * as vscode from 'vscode';
import { planOperation } from '../../checkpoints';
import { DisposableOwner } from '../disposable-owner';
import { revertVerb, type ComparedFile } from '../review/comparison';
import type { Review } from '../review/review';
import type { DiffEditors } from './diff-editors';
import { readFileDiff, type FileDiff, type KeyedHunk } from './hunks';
import { parseVersionUri, VERSION_SCHEME } from './version-uri';

/** The argument of the commands on a hunk. */
export interface HunkTarget extends ComparedFile {
  key: string;
}

/** Finding out whether a hunk is already reverted takes a plan for each. */
const MOST_HUNKS_TO_CHECK = 20;

/** Revert and Keep above each hunk. */
export class HunkLenses extends DisposableOwner implements vscode.CodeLensProvider {
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChangeCodeLenses = this.changed.event;

  constructor(
    private readonly review: Review,
    private readonly diffs: DiffEditors,
  ) {
    super();
    this.own(vscode.languages.registerCodeLensProvider({ scheme: VERSION_SCHEME }, this));
    this.own(review.onDidChange(() => this.changed.fire()));
  }

  async provideCodeLenses(document: vscode.TextDocument, token: vscode.CancellationToken): Promise<vscode.CodeLens[]> {
    const position = this.diffs.positionOf(document.uri);
    if (!position || parseVersionUri(document.uri)?.side !== 'after') return [];
    const { folder, scope, changes } = await this.review.changesOf(position);
    const file = changes.files.find(({ path }) => path === position.path);
    if (!file) return [];
    const target = { folder, scope, file };
    const { hunks, invisibleChange } = await readFileDiff(target);
    const lenses = invisibleChange ? [lensAt(0, explain(invisibleChange))] : [];
    for (const hunk of hunks) {
      if (token.isCancellationRequested) return [];
      const mayBeReverted = file.editedLater && hunks.length <= MOST_HUNKS_TO_CHECK;
      const reverted = file.reverted || (mayBeReverted && (await isReverted(target, hunk)));
      const commands = reverted ? [{ title: '$(history) Reverted', command: '' }] : actions(target, hunk);
      lenses.push(...commands.map((command) => lensAt(hunk.line, command)));
    }
    return lenses;
  }
}

function actions(target: ComparedFile, { key }: KeyedHunk): vscode.Command[] {
  const { marks } = target.folder;
  const args: [HunkTarget] = [{ ...target, key }];
  const isKept = marks.has(key) || marks.isReviewed(target.file);
  return [
    { title: `$(discard) ${revertVerb(target.scope)}`, command: 'turnback.revertHunk', arguments: args },
    { title: isKept ? '$(pass-filled) Kept' : '$(check) Keep', command: 'turnback.keepHunk', arguments: args },
  ];
}

function explain({ message, isWhitespace }: NonNullable<FileDiff['invisibleChange']>): vscode.Command {
  const isHidden = isWhitespace && vscode.workspace.getConfiguration('diffEditor').get('ignoreTrimWhitespace');
  return isHidden
    ? { title: `$(whitespace) ${message}: show it`, command: 'toggle.diff.ignoreTrimWhitespace' }
    : { title: `$(info) ${message}`, command: '' };
}

async function isReverted({ folder, scope, file }: ComparedFile, hunk: KeyedHunk): Promise<boolean> {
  const request = { kind: 'revert' as const, scope, paths: [file.path], hunk: hunk.number };
  // The click on Revert reports whatever stops this plan.
  const plan = await planOperation(folder.store, request).catch(() => undefined);
  return plan?.files.length === 0;
}

function lensAt(line: number, command: vscode.Command): vscode.CodeLens {
  return new vscode.CodeLens(new vscode.Range(line, 0, line, 0), command);
}
