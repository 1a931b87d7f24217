import { inCache } from '../../../scripts/programs';
import { InstalledEditor } from './installed-editor';

/** A test with an editor of its own. A failure leaves a picture of each window in `.cache/failures`. */
export function scenario(title: string, play: (editor: InstalledEditor) => Promise<void>): void {
  it(title, async () => {
    const editor = new InstalledEditor();
    try {
      await play(editor);
    } catch (error) {
      const name = title.replace(/\W+/g, '-').slice(0, 40);
      // The notification that explains the failure has faded by now.
      await Promise.allSettled(editor.windows.map((window) => window.listNotifications(2000)));
      await Promise.allSettled(
        editor.windows.map(({ page }, index) => page.screenshot({ path: inCache('failures', `${name}-${index}.png`) })),
      );
      throw error;
    } finally {
      await editor.close();
    }
  });
}
