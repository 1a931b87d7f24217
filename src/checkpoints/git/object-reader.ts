import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Hash } from 'node:crypto';
import { explainSpawnError, stop, type Git } from './git';
import { DamagedObject, startHash } from './object-format';

interface Request {
  oid: string;
  onChunk: (chunk: Buffer) => void;
  settle: (error?: Error) => void;
  error?: Error;
}

const COMMAND = ['cat-file', '--batch'];

/** Streams objects from one long-lived git process, and checks each against its id. */
export class ObjectReader {
  private child?: ChildProcessWithoutNullStreams;
  private timer?: NodeJS.Timeout;
  private readonly requests: Request[] = [];
  private header = '';
  /** `left` counts the line end that follows the content. */
  private body?: { left: number; hash: Hash };

  constructor(private readonly git: Git) {}

  /** Reads a known list in one run of git, which then need not flush after each object. */
  static async readAll(git: Git, oids: string[], onObject: (oid: string, bytes: Buffer) => void): Promise<void> {
    const reader = new ObjectReader(git);
    let failure: Error | undefined;
    for (const oid of oids) {
      const chunks: Buffer[] = [];
      const settle = (error?: Error): void => {
        if (error) failure ??= error;
        else onObject(oid, chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks));
      };
      reader.requests.push({ oid, onChunk: (chunk) => chunks.push(chunk), settle });
    }
    const onData = (chunk: Buffer): void => reader.receive(chunk);
    await git.run([...COMMAND, '--buffer'], { input: `${oids.join('\n')}\n`, onData, mayFail: true });
    // Git stops early at some kinds of damage, which leaves requests unanswered.
    reader.close(new DamagedObject('corrupt'));
    if (failure) throw failure;
  }

  private started(): ChildProcessWithoutNullStreams {
    if (this.child) return this.child;
    const child = (this.child = this.git.start(COMMAND));
    const failIfCurrent = (error: Error): void => {
      if (this.child === child) this.close(error);
    };
    child.stderr.resume();
    child.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    child.on('error', (error) => failIfCurrent(explainSpawnError(error)));
    child.on('close', () => failIfCurrent(new DamagedObject('corrupt')));
    return child;
  }

  stream(oid: string, onChunk: (chunk: Buffer) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      this.requests.push({ oid, onChunk, settle: (error) => (error ? reject(error) : resolve()) });
      const { stdin } = this.started();
      // Requests that are made together cost one write.
      if (!stdin.writableCorked) {
        stdin.cork();
        process.nextTick(() => stdin.uncork());
      }
      stdin.write(`${oid}\n`);
      this.timer ??= setTimeout(() => this.close(this.git.timedOut(COMMAND)), this.git.timeoutMs);
    });
  }

  close(reason = new Error('The store was closed.')): void {
    if (this.child) stop(this.child);
    this.child = this.body = undefined;
    this.header = '';
    while (this.requests.length > 0) this.finish(reason);
  }

  private receive(chunk: Buffer): void {
    this.timer?.refresh();
    for (let at = 0, request; at < chunk.length && (request = this.requests[0]);) {
      at = this.body ? this.receiveBody(chunk, at, request, this.body) : this.receiveHeader(chunk, at);
    }
  }

  private receiveHeader(chunk: Buffer, at: number): number {
    const end = chunk.indexOf(10, at);
    this.header += chunk.toString('latin1', at, end === -1 ? chunk.length : end);
    if (end === -1) return chunk.length;
    const [, type = '', size] = this.header.split(' ');
    this.header = '';
    if (size === undefined) this.finish(new DamagedObject('missing'));
    else this.body = { left: Number(size) + 1, hash: startHash(type, Number(size)) };
    return end + 1;
  }

  private receiveBody(chunk: Buffer, at: number, request: Request, body: { left: number; hash: Hash }): number {
    const taken = Math.min(body.left, chunk.length - at);
    body.left -= taken;
    const content = chunk.subarray(at, at + taken - (body.left === 0 ? 1 : 0));
    body.hash.update(content);
    try {
      if (!request.error) request.onChunk(content);
    } catch (error) {
      request.error = error as Error;
    }
    if (body.left > 0) return at + taken;
    this.body = undefined;
    if (body.hash.digest('hex') === request.oid) {
      this.finish(request.error);
      return at + taken;
    }
    // The size may be wrong too, and then no later answer could be parsed.
    this.close(new DamagedObject('corrupt'));
    return chunk.length;
  }

  private finish(error?: Error): void {
    this.requests.shift()?.settle(error);
    if (this.requests.length > 0) return;
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
