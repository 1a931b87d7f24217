import type { Editor } from '../views/editor';
import type { ChatNode } from '../views/history/history-nodes';
import * as scopes from './choose-scope';
import { exportChat } from './conversations/export-chat';
import { fork, forkToFolder } from './conversations/fork';
import { comparePreviews, openPreview, setPreviewAddress } from './conversations/previews';
import { editAndResend, sendPrompt } from './conversations/resend';
import { redoRewind, rewind } from './conversations/rewind';
import { setFolded, setLayout, toggleWrap } from './diffs/layout';
import { keepHunk, markAllReviewed, markReviewed } from './diffs/mark';
import { queueStep, stepChange, stepFile } from './diffs/navigate';
import { openAllChanges, openChange, openFile } from './diffs/open';
import { savePatch } from './diffs/save-patch';
import { deleteChat, setArchived } from './history/chats';
import { deleteTurn } from './history/delete-turn';
import { showFileHistory } from './history/file-history';
import { manageStorage } from './history/manage-storage';
import { recoverFolder, restoreToFolder } from './history/recover-folder';
import { searchHistory } from './history/search';
import { adoptEarlierHistory, includeLeftOut, retryRecording } from './notes/note-actions';
import { showNote } from './notes/show-note';
import { copyNotice } from './operations/copy-notice';
import { restore } from './operations/restore';
import { revert } from './operations/revert';
import { revertAll } from './operations/revert-all';
import { revertHunk } from './operations/revert-hunk';
import { revertSelected } from './operations/revert-selected';
import { redo, undo } from './operations/undo-redo';
import { checkCodexApproval, openCodex } from './setup/codex-approval';
import { connect } from './setup/connect';
import { disconnect } from './setup/disconnect';
import { doctor } from './setup/doctor';
import { explainFile, includeFile } from './setup/explain-file';
import { openSettings } from './setup/open-settings';
import { recordEnvFiles } from './setup/record-env-files';
import { removeHooksAndData } from './setup/remove-hooks-and-data';
import { switchRecording } from './setup/switch-recording';
import type { Source } from './subject';
import { createCheckpoint } from './turns/create-checkpoint';
import { endTurn } from './turns/end-turn';
import { startTurn } from './turns/start-turn';

export type Command = (editor: Editor, ...args: never[]) => unknown;

/** Each is registered as `turnback.NAME`. A menu cannot reword a command, so Discard has names of its own. */
export const COMMANDS: Record<string, Command> = {
  showChanges: scopes.showChanges,
  showThisTurn: scopes.showThisTurn,
  showNewerTurn: scopes.showThisTurn,
  showThisChat: scopes.showThisChat,
  showSince: scopes.showSince,
  showUncommitted: scopes.showUncommitted,
  includeCommitted: (editor) => scopes.setExact(editor, true),
  excludeCommitted: (editor) => scopes.setExact(editor, false),
  chooseFolder: scopes.chooseFolder,
  viewAsList: ({ changes }) => changes.setLayout('list'),
  viewAsTree: ({ changes }) => changes.setLayout('tree'),
  refresh: (editor) => editor.refresh(),

  showNote,
  includeLeftOut,
  adoptEarlierHistory,
  retryRecording,

  openChange,
  openAllChanges,
  openFile,
  savePatch,
  nextFile: (editor, source: Source) => queueStep(() => stepFile(editor, source, 1)),
  previousFile: (editor, source: Source) => queueStep(() => stepFile(editor, source, -1)),
  nextChange: (editor, source: Source) => queueStep(() => stepChange(editor, source, 1)),
  previousChange: (editor, source: Source) => queueStep(() => stepChange(editor, source, -1)),
  markReviewed: (editor, source: Source) => queueStep(() => markReviewed(editor, source)),
  markAllReviewed,
  keepHunk,
  showUnified: () => setLayout('unified'),
  showSplit: () => setLayout('split'),
  toggleWrap,
  expandAll: (editor) => setFolded(editor, false),
  collapseAll: (editor) => setFolded(editor, true),

  revert,
  revertAll,
  revertSelected,
  revertHunk,
  revertTurn: revertAll,
  discard: revert,
  discardAll: revertAll,
  discardSelected: revertSelected,
  restore,
  undo,
  redo,
  copyNotice,

  reviewTurn: scopes.reviewTurn,
  reviewChat: scopes.showThisChat,
  compareWithNow: scopes.compareWithNow,
  archiveChat: (_, chat: ChatNode) => setArchived(chat, true),
  unarchiveChat: (_, chat: ChatNode) => setArchived(chat, false),
  deleteChat,
  deleteTurn,
  searchHistory,
  filterByChat: ({ history }) => history.setQuery({ filter: 'chat' }),
  filterByTerminal: ({ history }) => history.setQuery({ filter: 'terminal' }),
  clearFilter: ({ history }) => history.setQuery({ filter: 'all', search: '' }),
  showArchived: ({ history }) => history.setQuery({ withArchived: true }),
  hideArchived: ({ history }) => history.setQuery({ withArchived: false }),
  showOlder: ({ history }, list: string) => history.showOlder(list),
  showFileHistory,
  recoverFolder,
  restoreToFolder,
  manageStorage,

  rewind,
  redoRewind,
  editAndResend,
  sendPrompt,
  fork,
  forkToFolder,
  exportChat,
  setPreviewAddress,
  openPreview,
  comparePreviews,

  startTurn,
  endTurn,
  createCheckpoint,

  connect,
  disconnect,
  doctor,
  openCodex,
  checkCodexApproval,
  removeHooksAndData,
  recordEnvFiles,
  explainFile,
  includeFile,
  turnRecordingOn: (editor, source: Source) => switchRecording(editor, source, true),
  turnRecordingOff: (editor, source: Source) => switchRecording(editor, source, false),
  openSettings,
  showLog: ({ log }) => log.show(),
};

/** Called with arguments, these serve another program, which must get their errors. */
export const CALLED_BY_PROGRAMS = new Set(['startTurn', 'endTurn']);
