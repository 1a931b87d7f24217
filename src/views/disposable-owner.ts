import type * as vscode from 'vscode';

/** A part that disposes what it registered. */
export abstract class DisposableOwner implements vscode.Disposable {
  private readonly owned: vscode.Disposable[] = [];

  dispose(): void {
    for (const disposable of this.owned.splice(0).reverse()) disposable.dispose();
  }

  protected own<T extends vscode.Disposable>(disposable: T): T {
    this.owned.push(disposable);
    return disposable;
  }
}
