import { type Browser, chromium } from 'playwright-core';
import { findBrowser as findInstalledBrowser } from '../../src/system/screenshot';

export function findBrowser(): string | undefined {
  return process.env.TURNBACK_BROWSER ?? findInstalledBrowser(process.env);
}

export async function launchBrowser(): Promise<Browser> {
  const executablePath = findBrowser();
  if (!executablePath) throw new Error('Install Chromium or Chrome, or name one in TURNBACK_BROWSER.');
  // No name resolves, so the workbench cannot reach for a gallery or a CDN.
  const args = ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  return chromium.launch({ executablePath, args });
}
