import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import { findStore, TurnbackError, type Store } from '../../checkpoints';
import type { Editor } from '../../views/editor';

/** What another extension, a task or a key binding may pass to `turnback.startTurn` and `turnback.endTurn`. */
export interface TurnArguments {
  /** An absolute path, which may be given as a URI. It may be left out when the window has one folder. */
  folder?: string;
  chat?: string;
  agent?: string;
  prompt?: string;
}

export function checkTurnArguments(given: unknown): TurnArguments {
  if (typeof given !== 'object' || given === null)
    throw new TurnbackError('usage', 'Pass an object, such as { prompt: "…" }.');
  const { folder, chat, agent, prompt } = given as Record<string, unknown>;
  const texts = { folder: folder instanceof vscode.Uri ? folder.fsPath : folder, chat, agent, prompt };
  for (const [name, value] of Object.entries(texts)) {
    if (value !== undefined && typeof value !== 'string')
      throw new TurnbackError('usage', `"${name}" must be a string.`);
  }
  if (typeof texts.folder === 'string' && !isAbsolute(texts.folder))
    throw new TurnbackError('usage', '"folder" must be an absolute path.');
  return texts as TurnArguments;
}

/** A caller with arguments is a program, and is never asked anything. */
export function storeFor({ data, folders }: Editor, { folder }: TurnArguments): Store {
  if (folder !== undefined) return findStore(data, folder);
  const [only, second] = folders.all;
  if (!only || second) throw new TurnbackError('usage', 'Pass "folder": this window does not have exactly one.');
  return only.store;
}
