// Edits to JSON with comments that touch nothing but their own text, so that an insertion and its removal give the
// same bytes back. The library's `modify` reformats the lines around an edit, and drops comments beside a removal.
import { createScanner, getNodeValue, parseTree, type Node, type ParseError } from 'jsonc-parser';

export type JsonPath = (string | number)[];

export function parseJson(text: string, errors: ParseError[] = []): Node | undefined {
  return parseTree(text, errors, { allowTrailingComma: true });
}

export function valueAt(text: string, path: JsonPath): unknown {
  const node = nodeAt(text, path);
  return node && getNodeValue(node);
}

/** Of a key that is there twice, the last counts, as it does for `JSON.parse`. */
export function nodeAt(text: string, path: JsonPath): Node | undefined {
  return path.reduce((node: Node | undefined, step) => {
    if (typeof step === 'number') return node?.type === 'array' ? node.children?.[step] : undefined;
    if (node?.type !== 'object') return undefined;
    return node.children?.findLast((property) => property.children?.[0]?.value === step)?.children?.[1];
  }, parseJson(text));
}

/** Adds an item at the end of the array at `path`, or with `key` a property at the end of the object there. */
export function append(text: string, path: JsonPath, value: unknown, key?: string): string {
  const container = requireNode(text, path);
  const last = container.children?.at(-1);
  const close = endOf(container) - 1;
  const label = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const end = text.slice(0, close).trimEnd().length;
  const onOneLine = !text.slice(end, close).includes('\n');
  const hasComma = last !== undefined && commaAfter(text, last) !== undefined;
  let added;
  if (onOneLine && last) {
    added = ` ${label}${JSON.stringify(value)}`;
  } else {
    const { unit, lineEnd } = styleOf(text);
    const outer = indentAt(text, container.offset);
    const indent = last && startsLine(text, last) ? indentAt(text, last.offset) : outer + unit;
    added = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll('\n', lineEnd + indent);
    if (onOneLine) added += lineEnd + outer;
  }
  const inserted = splice(text, end, end, hasComma ? `${added},` : added);
  return last && !hasComma ? splice(inserted, endOf(last), endOf(last), ',') : inserted;
}

export function replace(text: string, path: JsonPath, value: unknown): string {
  const node = requireNode(text, path);
  const { unit, lineEnd } = styleOf(text);
  const written = JSON.stringify(value, null, unit).replaceAll('\n', lineEnd + indentAt(text, node.offset));
  return splice(text, node.offset, endOf(node), written);
}

export function removeAt(text: string, path: JsonPath): string {
  const value = requireNode(text, path);
  const node = value.parent?.type === 'property' ? value.parent : value;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const ownComma = commaAfter(text, node);
  const comma = ownComma ?? (previous && commaAfter(text, previous));
  // What follows on its line must not join the line above, which may end in a comment.
  const endsLine = /^[ \t]*,?[ \t]*\r?\n/.test(text.slice(endOf(node)));
  const start = endsLine || !startsLine(text, node) ? text.slice(0, node.offset).trimEnd().length : node.offset;
  const cuts: [number, number][] = [[start, endOf(node)]];
  if (comma !== undefined) cuts.push([comma, comma + 1]);
  const edited = cuts.sort((a, b) => b[0] - a[0]).reduce((result, [from, to]) => splice(result, from, to, ''), text);
  const container = requireNode(edited, path.slice(0, -1));
  const [from, to] = [container.offset + 1, endOf(container) - 1];
  return edited.slice(from, to).trim() === '' ? splice(edited, from, to, '') : edited;
}

function requireNode(text: string, path: JsonPath): Node {
  const node = nodeAt(text, path);
  if (!node) throw new Error(`The settings have nothing at "${path.join('.')}".`);
  return node;
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function styleOf(text: string): { unit: string; lineEnd: string } {
  return { unit: /^([ \t]+)"/m.exec(text)?.[1] ?? '  ', lineEnd: text.includes('\r\n') ? '\r\n' : '\n' };
}

function lineUpTo(text: string, offset: number): string {
  return text.slice(text.lastIndexOf('\n', offset) + 1, offset);
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(lineUpTo(text, offset))?.[0] ?? '';
}

function startsLine(text: string, node: Node): boolean {
  return lineUpTo(text, node.offset).trim() === '';
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, from: number, to: number, added: string): string {
  return text.slice(0, from) + added + text.slice(to);
}
