import {
  adoptHistory,
  changesInExplorerOrder,
  checkPath,
  describeExport,
  endManualTurn,
  endSilentTurns,
  endTurnsInTheWay,
  findLastRecorded,
  forgetHistory,
  forkChat,
  freeSpace,
  handOverHistory,
  measureStore,
  nextQuestion,
  performAction,
  planAction,
  planForgetting,
  prepareFolder,
  readFileDiff,
  recordSave,
  removeEverything,
  retryRecording,
  saveExport,
  savePatchFile,
  setArchived,
  startManualTurn,
  stepsOfFile,
  takeCheckpoint,
  turnsChanging,
  turnsWithFileNamed,
  updateMarks,
  versionOfFile,
} from '../app';
import type { Fault } from '../system/faults';

/** What a window may run in its worker. Each takes one plain object, and perhaps the controls, and returns plain data. */
export const USE_CASES = {
  startManualTurn,
  endSilentTurns,
  endManualTurn,
  takeCheckpoint,
  prepareFolder,
  retryRecording,
  checkPath,

  changesInExplorerOrder,
  versionOfFile,
  readFileDiff,
  savePatchFile,
  updateMarks,
  recordSave,
  stepsOfFile,

  nextQuestion,
  performAction,
  planAction,
  endTurnsInTheWay,
  forkChat,
  describeExport,
  saveExport,

  turnsChanging,
  turnsWithFileNamed,
  setArchived,
  planForgetting,
  forgetHistory,
  adoptHistory,
  findLastRecorded,
  handOverHistory,
  freeSpace,
  measureStore,
  removeEverything,
};

export type UseCaseName = keyof typeof USE_CASES;

/** What passes between a window and its worker. */
export type Request = { id: number } & ({ kind: 'run'; useCase: UseCaseName; input: unknown } | { kind: 'cancel' });

export type Reply = { id: number } & (
  | { kind: 'progress'; done: number; total: number }
  | { kind: 'result'; value: unknown }
  | { kind: 'error'; fault: Fault; stack?: string }
);
