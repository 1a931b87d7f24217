// The data directory as a whole, and what a store would record.
import { removeHooksAndData, type Removal } from '../agents';
import {
  DataDirectory,
  explainPath,
  prune,
  Store,
  storeSize,
  type DataAddress,
  type Explanation,
  type Pruned,
  type StoreAddress,
  type StoreSize,
} from '../checkpoints';
import { sweepChatMemories } from './recording/chat-memory';

export async function freeSpace({ data: address, ifDue }: { data: DataAddress; ifDue?: boolean }): Promise<Pruned> {
  const data = DataDirectory.at(address);
  const pruned = await prune(data, { ifDue });
  sweepChatMemories(data);
  return pruned;
}

export function measureStore({ store }: { store: StoreAddress }): StoreSize {
  return storeSize(Store.at(store));
}

export function removeEverything({ data }: { data: DataAddress }): Removal {
  return removeHooksAndData(DataDirectory.at(data));
}

export function checkPath({ store, path }: { store: StoreAddress; path: string }): Promise<Explanation> {
  return explainPath(Store.at(store), path);
}
