import * as vscode from 'vscode';
import { USE_HOOKS, type EditorChat } from '../../app';

/** Undefined in an editor whose chat has no hooks, or is switched off. */
export function editorChat(): EditorChat | undefined {
  const settings = vscode.workspace.getConfiguration();
  if (settings.inspect(USE_HOOKS)?.defaultValue === undefined || settings.get('chat.disableAIFeatures'))
    return undefined;
  return { usesHooks: settings.get(USE_HOOKS) !== false };
}
