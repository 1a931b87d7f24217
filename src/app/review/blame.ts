import {
  blameFile,
  blameLine,
  searchEntries,
  Store,
  turnsOfFile,
  type BlamedLine,
  type BlameTarget,
  type LineOrigin,
  type StoreAddress,
} from '../../checkpoints';

// Why a line is there, and which turns are about something.

export function blameOf({ store, ...target }: { store: StoreAddress } & BlameTarget): Promise<BlamedLine[]> {
  return blameFile(Store.at(store), target);
}

export function originOfLine({
  store,
  index,
  ...target
}: { store: StoreAddress; index: number } & BlameTarget): Promise<LineOrigin | undefined> {
  return blameLine(Store.at(store), target, index);
}

/** The turns that changed a file, or anything in a directory, each with the name that it had then. */
export function turnsChanging({
  store,
  path,
}: {
  store: StoreAddress;
  path: string;
}): Promise<{ turn: number; path: string }[]> {
  return turnsOfFile(Store.at(store), path);
}

export function entriesMatching({ store, search }: { store: StoreAddress; search: string }): Promise<number[]> {
  return searchEntries(Store.at(store), search);
}
