import fs from 'node:fs';
import { createInterface } from 'node:readline';
import type { DataDirectory, Turn } from '../../checkpoints';
import { Failure } from '../../system/faults';
import { Payload } from '../../system/payload';

/** An agent's own way to branch a conversation. Turnback reads transcripts, and never writes one. */
export interface Forker {
  /** The id of a new chat that ends just before the turn's prompt. Undefined if nothing came before it. */
  fork(data: DataDirectory, point: ForkPoint): Promise<string | undefined>;
  /** Opens a chat, or a new one, in the agent's terminal interface, and sends the prompt if there is one. */
  openArguments(opening: { chat?: string; prompt?: string; cwd: string }): string[];
}

export interface ForkPoint {
  turn: Turn;
  title: string;
  /** Where the new chat works. */
  cwd: string;
}

export async function* transcriptRows(turn: Turn, file = turn.details?.transcript): AsyncGenerator<Payload> {
  if (file === undefined || !fs.existsSync(file)) throw messageNotFound(turn);
  const input = fs.createReadStream(file);
  try {
    for await (const line of createInterface({ input, crlfDelay: Infinity })) yield Payload.parse(line);
  } finally {
    input.destroy();
  }
}

export function messageNotFound({ agent, id }: Turn): Failure {
  return new Failure({ kind: 'no-message', agent, turn: id });
}
