import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { eventually } from './workbench';

/** Stands between a window and its server. */
export class SlowLink {
  private held?: { text: string; send: () => void }[];

  attach(page: Page): Promise<void> {
    return page.routeWebSocket(/./, (socket) => {
      const server = socket.connectToServer();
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
    this.held = undefined;
    for (const { send } of held) send();
  }
}
