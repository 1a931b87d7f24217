// The engine's public face.
export type * from './model';
export { hasCode, messageOf, TurnbackError, type ErrorCode } from './errors';
export { count, headline, some } from './phrases';

export { DataDirectory } from './store/data-directory';
export { configFile, isSettingName, readSettings, SETTINGS, unmetExpectation, writeSetting } from './store/settings';
export type { SettingName, Settings, SettingValue } from './store/settings';
export { STORE_FILES } from './store/layout';
export { FORMAT, Store } from './store/store';
export { findStore, knownStoreFor, listStores, markOpened, storeAt, storeById } from './store/find-store';
export { earlierHistory, folderStatus, recordFailure } from './store/status';
export { watchStore } from './store/watch';
export { withLock } from './store/lock';
export { identifyProcess, isAlive } from './store/process-identity';
export { holdFolder, releaseFolder, touchTurn, type Hold } from './store/activity';
export { MANUAL } from './store/events';
export { History } from './store/history';
export { loadHistory, readHistory, readRecent } from './store/journal';

export { closeAbandonedTurns, createCheckpoint, endTurn, resumeTurn, startTurn, warmStore } from './turns';
export { announceWrites } from './tool-writes';
export { explainPath, type Explanation } from './record/explain';
export { includePath } from './record/include';
export { recoverIfIdle } from './access';

export { checkpointNotes, listChanges, listHunks, readVersion, turnsTouching, writePatch } from './compare/review';
export { linesOf } from './compare/lines';
export { patchesOf, type Patch } from './compare/patches';
export { applyOperation, planOperation, prepareOperation, requireNoConflict } from './restore/operate';
export { restoreTo } from './restore/restore-to';

export { adopt } from './upkeep/adopt';
export { isUpkeepDue } from './upkeep/due';
export { archiveChat, forget, planForget, type Forgettable, type Forgotten } from './upkeep/forget';
export { prune, type Pruned } from './upkeep/prune';
export { storeSize, type StoreSize } from './upkeep/size';
export { gitVersion } from './git/version';

// Chores that the other layers share.
export {
  decodeUtf16,
  digest,
  encodingOf,
  flushToDisk,
  isObject,
  namesIn,
  readBytes,
  readRecord,
  readText,
  realPathOf,
  remove,
  replaceFile,
  statOf,
  uniqueName,
} from './files';
export { paced } from './pacer';
export { isAtOrUnder, nameOf, parentOf, relativeTo, upwardsFrom } from './paths';
export { isLinkedWorktree } from './git/repository-location';
