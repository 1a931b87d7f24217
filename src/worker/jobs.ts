import { forkChat, redoRewind, removeHooksAndData, rewindChat } from '../agents';
import {
  adopt,
  applyOperation,
  archiveChat,
  closeAbandonedTurns,
  createCheckpoint,
  endTurn,
  explainPath,
  forget,
  planOperation,
  prepareOperation,
  prune,
  readVersion,
  recoverIfIdle,
  restoreTo,
  startTurn,
  storeSize,
  warmStore,
  type Store,
} from '../checkpoints';
import { readFileDiff } from './file-diff';
import { listChangesInOrder } from './ordered-changes';
import { findRevertedHunks } from './reverted-hunks';
import { describeExport, savePatch, saveExport } from './saving';
import { turnsChanging, turnsWithFileNamed } from './searches';

/** Each gives plain data, since its result is copied to the window. */
export const JOBS = {
  startTurn,
  endTurn,
  createCheckpoint,
  warmStore,
  closeAbandonedTurns,
  recoverIfIdle,
  explainPath,

  listChangesInOrder,
  readVersion,
  readFileDiff,
  findRevertedHunks,
  turnsChanging,
  turnsWithFileNamed,
  savePatch,

  prepareOperation,
  planOperation,
  applyOperation,
  restoreTo,

  forkChat,
  rewindChat,
  redoRewind,
  describeExport,
  saveExport,

  adopt: async (store: Store, earlier: Store): Promise<void> => {
    await adopt(store, earlier);
  },
  archiveChat,
  forget,
  prune,
  storeSize,
  removeHooksAndData,
};

export type JobName = keyof typeof JOBS;
