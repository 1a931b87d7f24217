const PATIENCE_MS = 5000;

/** All of standard input, or what has come by the time that a caller which never closes it has had its chance. */
export function readInput(): Promise<string> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    const finish = (): void => resolve(Buffer.concat(chunks).toString());
    setTimeout(finish, PATIENCE_MS);
    process.stdin
      .on('data', (chunk: Buffer) => chunks.push(chunk))
      .on('end', finish)
      .on('error', finish);
  });
}
