import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { eventually } from './workbench';

/** Stands between a window and its server. */
export class SlowLink {
  private held?: (() => void)[];
  private holdAfter?: string;
  private holdFrom?: string;

  attach(page: Page): Promise<void> {
    return page.routeWebSocket(/./, (socket) => {
      const server = socket.connectToServer();
      socket.onMessage((message) => {
        if (this.holdAfter && message.includes(this.holdAfter)) this.held ??= [];
        server.send(message);
      });
      server.onMessage((message) => {
        const send = (): void => socket.send(message);
        if (this.holdFrom && message.includes(this.holdFrom)) this.held ??= [];
        if (!this.held?.push(send)) send();
      });
    });
  }

  /** Runs `act` after the extension has begun the redraw that `cause` leads to, and before the window knows of it. */
  async duringRedraw(cause: () => unknown, sign: string, act: () => Promise<unknown>): Promise<void> {
    // No sooner: the extension begins no redraw while an earlier one is held up.
    this.holdFrom = sign;
    cause();
    await eventually(() => assert.ok(this.held?.length));
    await act();
    this.release();
  }

  /** Runs `act` after the window has sent `text` to be saved, and before it hears that it was. */
  async duringSave(cause: () => Promise<unknown>, text: string, act: () => Promise<unknown>): Promise<void> {
    this.holdAfter = text;
    await cause();
    await eventually(() => assert.ok(this.held?.length));
    await act();
    this.release();
  }

  private release(): void {
    const { held = [] } = this;
    this.held = this.holdAfter = this.holdFrom = undefined;
    for (const send of held) send();
  }
}
