import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import type { DataDirectory } from '../../app';
import { DisposableOwner } from '../disposable-owner';

/** The parts of the built-in Git extension's API that Turnback uses. */
interface GitExports {
  enabled: boolean;
  getAPI(version: 1): {
    git: { path: string };
    state: 'uninitialized' | 'initialized';
    onDidChangeState: vscode.Event<unknown>;
    repositories: Repository[];
    onDidOpenRepository: vscode.Event<Repository>;
  };
}

interface Repository {
  state: { HEAD?: { commit?: string }; onDidChange: vscode.Event<void> };
}

/** Takes git's path and moves of HEAD from the built-in Git extension, if that is enabled. */
export class GitExtension extends DisposableOwner {
  /** Resolves once Git has opened the window's repositories, or is known to be absent. */
  readonly settled: Promise<void>;

  constructor(
    data: DataDirectory,
    log: vscode.LogOutputChannel,
    private readonly onChange: () => void,
  ) {
    super();
    this.settled = this.connect(data).catch((error: unknown) => log.info('Going on without the Git extension.', error));
  }

  private async connect(data: DataDirectory): Promise<void> {
    const git = await vscode.extensions.getExtension<GitExports>('vscode.git')?.activate();
    if (!git?.enabled) return;
    const api = git.getAPI(1);
    if (isAbsolute(api.git.path)) {
      data.editorGit = api.git.path;
      data.shareEditorGit();
      this.onChange();
    }
    for (const repository of api.repositories) this.followHead(repository);
    this.own(api.onDidOpenRepository((repository) => this.followHead(repository)));
    if (api.state !== 'initialized') await new Promise((resolve) => this.own(api.onDidChangeState(resolve)));
  }

  private followHead({ state }: Repository): void {
    let commit = state.HEAD?.commit;
    this.own(
      state.onDidChange(() => {
        if (state.HEAD?.commit !== commit) this.onChange();
        commit = state.HEAD?.commit;
      }),
    );
  }
}
