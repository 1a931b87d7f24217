import type { Installation } from '../../agents';
import type { Editor } from '../../views/editor';

export function installationOf({ extension }: Editor): Installation {
  return { bundleDirectory: extension.asAbsolutePath('dist'), by: 'extension' };
}
