export function versionIn(text: string): string | undefined {
  return /\d+\.\d+\.\d+/.exec(text)?.[0];
}

export function compareVersions(a: string, b: string): number {
  // Every command compares the launcher's version with its own, and a first localeCompare loads the locale's tables.
  return a === b ? 0 : a.localeCompare(b, 'en', { numeric: true });
}

export function isOlder(version: string, than: string): boolean {
  return compareVersions(version, than) < 0;
}
