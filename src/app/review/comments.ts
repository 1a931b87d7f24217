import {
  addComment,
  changeComments,
  editComment,
  explainRevert,
  placeComments,
  readHistory,
  Store,
  type LineComment,
  type NewComment,
  type PlacedComment,
  type StoreAddress,
} from '../../checkpoints';

// Comments, for the front ends.

export function commentOn({ store, ...comment }: { store: StoreAddress } & NewComment): Promise<LineComment> {
  return addComment(Store.at(store), comment);
}

/** With no text, the comment is deleted. */
export function reviseComment({ store, id, text }: { store: StoreAddress; id: string; text?: string }): Promise<void> {
  return editComment(Store.at(store), id, text);
}

export function giveReason(input: { store: StoreAddress; operation: number; text: string }): Promise<LineComment[]> {
  return explainRevert(Store.at(input.store), input.operation, input.text);
}

/** For comments that the person has passed on themselves. */
export function markDelivered({ store, ids }: { store: StoreAddress; ids: string[] }): Promise<void> {
  return changeComments(Store.at(store), ids, { isDelivered: true });
}

/** Without `ids`, the pending ones. `source` is the text to place them in, if that is not the file on disk. */
export function commentsAt({
  store,
  ids,
  source,
}: {
  store: StoreAddress;
  ids?: string[];
  source?: string;
}): Promise<PlacedComment[]> {
  const opened = Store.at(store);
  return placeComments(opened, ids ?? readHistory(opened).pendingComments.map(({ id }) => id), source);
}
