import type { Locator } from 'playwright-core';
import { eventually, type Workbench } from './workbench';

/** Comments on the line with this text in the editor in front, and returns the thread. */
export async function commentOnLine(window: Workbench, line: string, text: string): Promise<Locator> {
  const thread = window.page.locator('.review-widget:visible');
  await eventually(async () => {
    await window.code(line).click();
    await window.run('Comments: Add Comment on Current Selection');
    await thread.locator('.monaco-editor.focused').waitFor({ timeout: 10_000 });
  });
  await window.page.keyboard.type(text);
  await thread.getByRole('button', { name: 'Add Comment' }).click();
  await thread.getByText('Goes with the next prompt', { exact: true }).waitFor();
  return thread;
}
