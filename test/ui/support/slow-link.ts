import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { eventually } from './workbench';

/** Stands between a window and its server. */
export class SlowLink {
  private held?: { text: string; send: () => void }[];
  private holdAfter?: string;

  attach(page: Page): Promise<void> {
    return page.routeWebSocket(/./, (socket) => {
      const server = socket.connectToServer();
      socket.onMessage((message) => {
        if (this.holdAfter && message.includes(this.holdAfter)) this.held ??= [];
        server.send(message);
      });
      server.onMessage((message) => {
        const send = (): void => socket.send(message);
        if (!this.held?.push({ text: message.toString(), send })) send();
      });
    });
  }

  /** Runs `act` after the extension has begun the redraw that `cause` leads to, and before the window knows of it. */
  async duringRedraw(cause: () => unknown, sign: string, act: () => Promise<unknown>): Promise<void> {
    const held = (this.held = []);
    cause();
    await eventually(() => assert.ok(held.some(({ text }) => text.includes(sign))));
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
    this.held = this.holdAfter = undefined;
    for (const { send } of held) send();
  }
}
