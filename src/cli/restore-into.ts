import { findLastRecorded, handOverHistory, planAction, readHistory, type SpanRef } from '../app';
import { count, pointText } from '../wording';
import type { Call } from './call';
import { operate, type OperationOptions } from './operation';
import type { Report } from './verb';

// `restore --to`, which is also how a deleted folder is recovered.
type Options = OperationOptions & { after?: boolean };

interface Writing {
  call: Call;
  directory: string;
  options: Options;
}

export async function restoreInto(
  call: Call,
  directory: string,
  turn: SpanRef | undefined,
  options: Options,
): Promise<Report | undefined> {
  const writing = { call, directory, options };
  if (turn === undefined) return recover(writing, (await findLastRecorded({ store: call.address })).ref);
  if (turn !== 'last') return write(writing, options.after ? { after: turn } : turn);
  if (!options.after) return beforeLast(writing);
  // The turn that deleted the folder left nothing to write.
  const isEmpty = call.store.isRemoved && (await filesAt(writing, { after: turn })) === 0;
  return recover(writing, isEmpty ? (await findLastRecorded({ store: call.address })).ref : { after: turn });
}

/** A person is offered the last recorded state first. A script gets what it named, and the history stays in its place. */
async function beforeLast(writing: Writing): Promise<Report | undefined> {
  const { call, directory, options } = writing;
  // Damage in a later checkpoint must not keep this one back.
  const last = await findLastRecorded({ store: call.address }).catch(() => undefined);
  const isAsked = call.canAsk && !options.yes && !options.dryRun;
  if (!last || last.isStartOfLast) return (isAsked ? recover : write)(writing, 'last');
  const lastText = pointText(last.name, 'terminal');
  if (!isAsked) {
    const report = await write(writing, 'last');
    const note = `Later work is not in it. For the folder as last recorded, ${lastText}, name no turn: restore --to DIR`;
    return report && { ...report, lines: [...report.lines, `${call.styles.yellow('note:')} ${note}`] };
  }
  const before = pointText(readHistory(call.store).span('last').name, 'terminal');
  const { isLast } = await call.choose(`Write which into ${directory}?`, [
    { label: `As last recorded: ${lastText}, ${count(last.files, 'file')}`, isLast: true },
    { label: `As it was ${before}, ${count(await filesAt(writing, 'last'), 'file')}`, isLast: false },
  ]);
  const agreed = { ...writing, options: { ...options, yes: true } };
  return isLast ? recover(agreed, last.ref) : write(agreed, 'last');
}

async function recover(writing: Writing, turn: SpanRef): Promise<Report | undefined> {
  const { call, directory, options } = writing;
  const report = await write(writing, turn);
  if (!report || options.dryRun) return report;
  const adopted = await handOverHistory({ store: call.address, directory });
  const lines = adopted > 0 ? [`The history of ${count(adopted, 'turn')} has moved there with it.`] : [];
  return { json: { ...report.json, adopted }, lines: [...report.lines, ...lines] };
}

function write({ call, directory, options }: Writing, turn: SpanRef): Promise<Report | undefined> {
  return operate(call, { kind: 'restore-to', turn, directory }, options);
}

async function filesAt({ call, directory }: Writing, turn: SpanRef): Promise<number> {
  const plan = await planAction({ store: call.address, action: { kind: 'restore-to', turn, directory } });
  return plan?.files.length ?? 0;
}
