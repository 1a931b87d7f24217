import { isAtOrUnder } from '../../system/paths';
import { checkoutOf } from '../git/checkouts';
import { registry, Store } from './store';

/**
 * What a folder in a linked worktree takes from the main checkout: the settings of the same folder there, and of those
 * above it. A preview address is left out, since the server behind it shows the main checkout's files.
 */
export function inheritedSettings(store: Store): Record<string, unknown> {
  const { worktree, data } = store;
  if (!worktree) return {};
  const givers = registry(data).flatMap(({ id, record: { path, settings = {}, worktree: isLinked } }) => {
    if (isLinked || Object.keys(settings).length === 0) return [];
    const main = checkoutOf(path);
    const isAbove =
      main?.repository === worktree.repository && !main.isLinked && isAtOrUnder(worktree.prefix, main.prefix);
    return isAbove && !new Store(data, id, path).isRemoved ? [{ depth: main.prefix.length, settings }] : [];
  });
  const entries = givers.sort((a, b) => a.depth - b.depth).flatMap(({ settings }) => Object.entries(settings));
  return Object.fromEntries(entries.filter(([name]) => name !== 'previewUrl'));
}

/** The settings that hold for this folder in place of the shared ones. */
export function folderSettings(store: Store): Record<string, unknown> {
  return { ...inheritedSettings(store), ...store.record?.settings };
}
