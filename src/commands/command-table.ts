import type { ShownComment } from '../views/comments/comment-threads';
import type { Editor } from '../views/editor';
import type { ChatNode } from '../views/history/history-nodes';
import { checkCodexApproval, openCodex } from './agents/codex-approval';
import { connect, disconnect, removeHooksAndData } from './agents/connect';
import { doctor } from './agents/doctor';
import type { Source } from './command-target';
import { addCommentHere, deleteComment, saveComment, sayWhy, sendReview, setCommentMode } from './comments';
import { compareWith } from './compare-with';
import { exportChat } from './conversations/export-chat';
import { fork, forkToFolder } from './conversations/fork';
import { comparePreviews, openPreview, setPreviewAddress } from './conversations/previews';
import { editAndResend, sendPrompt } from './conversations/resend';
import { redoChosenRewind, rewind } from './conversations/rewind';
import { keepLines, revertLines, setReviewInEditor, showOldLines, stepUnreviewed } from './diffs/in-editor';
import { setFolded, setLayout, toggleWrap } from './diffs/layout';
import { decideChange, keepAll, keepHunk, markReviewed, undoKeep } from './diffs/mark';
import { queueStep, stepChange, stepFile } from './diffs/navigate';
import { openAllChanges, openChange, openFile, savePatch } from './diffs/open';
import { bringBack, goToStep, showFileSteps } from './diffs/steps';
import { deleteFileHistory } from './history/forget';
import { openLineChanges, revertLineChanges } from './history/line-links';
import { manageStorage } from './history/manage-storage';
import { recoverFolder, restoreToFolder } from './history/recover-folder';
import { archive, deleteChat, deleteTurn } from './history/rows';
import { searchHistory, showFileHistory } from './history/search';
import { createCheckpoint, endTurn, startTurn } from './manual-turns';
import { adoptEarlierHistory, includeLeftOut, showNote, tryRecordingAgain } from './notes';
import { applyAll, applyFiles, applyHunk } from './operations/apply';
import { copyNotice } from './operations/report-outcome';
import { restore, restoreAny } from './operations/restore';
import { redo, undo } from './operations/undo';
import { revert, revertAll, revertHunk, revertSelected } from './operations/revert';
import {
  explainFile,
  includeFile,
  openSettings,
  recordEnvFiles,
  switchRecording,
  turnBackOn,
} from './what-is-recorded';
import * as scopes from './choose-scope';

export type Command = (editor: Editor, ...args: never[]) => unknown;

/** Each is registered as `turnback.NAME`. A menu cannot reword a command, so Discard has names of its own. */
export const COMMANDS: Record<string, Command> = {
  showChanges: scopes.showChanges,
  showThisTurn: scopes.showThisTurn,
  showNewerTurn: scopes.showThisTurn,
  showThisChat: scopes.showThisChat,
  showSince: scopes.showSince,
  showUnreviewed: scopes.showUnreviewed,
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
  retryRecording: tryRecordingAgain,

  openChange,
  openAllChanges,
  openFile,
  savePatch,
  nextFile: (editor, source: Source) => queueStep(() => stepFile(editor, source, 1)),
  previousFile: (editor, source: Source) => queueStep(() => stepFile(editor, source, -1)),
  nextChange: (editor, source: Source) => queueStep(() => stepChange(editor, source, 1)),
  previousChange: (editor, source: Source) => queueStep(() => stepChange(editor, source, -1)),
  nextStep: (editor, source: Source) => queueStep(() => goToStep(editor, source, 1)),
  previousStep: (editor, source: Source) => queueStep(() => goToStep(editor, source, -1)),
  showFileSteps,
  markReviewed: (editor, source: Source) => queueStep(() => markReviewed(editor, source)),
  markAllReviewed: keepAll,
  keepHunk,
  undoKeep,
  keepChange: (editor, source: Source) => queueStep(() => decideChange(editor, source, 'keep')),
  revertChange: (editor, source: Source) => queueStep(() => decideChange(editor, source, 'revert')),
  nextUnreviewed: (editor) => queueStep(() => stepUnreviewed(editor, 1)),
  previousUnreviewed: (editor) => queueStep(() => stepUnreviewed(editor, -1)),
  keepLines,
  revertLines,
  showOldLines,
  showInEditor: () => setReviewInEditor(true),
  hideInEditor: () => setReviewInEditor(false),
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
  revertStep: revertAll,
  bringBack,
  discard: revert,
  discardAll: revertAll,
  discardSelected: revertSelected,
  restore,
  restoreStep: restore,
  // The view's title has its own, so that a row that a redraw has lost is never taken for the title.
  restoreShown: restore,
  restoreShownStep: restore,
  restoreAny,
  applyAll,
  applyFiles,
  applyHunk,
  undo,
  redo,
  copyNotice,

  addComment: addCommentHere,
  editComment: (_, comment: ShownComment) => setCommentMode(comment, 'Editing'),
  cancelComment: (_, comment: ShownComment) => setCommentMode(comment, 'Preview'),
  saveComment,
  deleteComment,
  sayWhy,
  sendReview,
  openLineChanges,
  revertLineChanges,

  reviewTurn: scopes.reviewTurn,
  reviewChat: scopes.showThisChat,
  compareWithNow: scopes.compareWithNow,
  compareWith,
  archiveChat: (_, chat: ChatNode) => archive(chat, true),
  unarchiveChat: (_, chat: ChatNode) => archive(chat, false),
  deleteChat,
  deleteTurn,
  deleteFileHistory,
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
  redoRewind: redoChosenRewind,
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
  turnBackOn,
  openSettings,
  showLog: ({ log }) => log.show(),
};

/** Called with arguments, these serve another program, which must get their errors. */
export const CALLED_BY_PROGRAMS = new Set(['startTurn', 'endTurn']);
