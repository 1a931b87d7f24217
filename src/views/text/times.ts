const CLOCK = new Intl.DateTimeFormat(undefined, { hour: 'numeric', minute: '2-digit' });
const DAY_AND_CLOCK = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const RELATIVE = new Intl.RelativeTimeFormat('en');
const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

/** For rows, which stay on screen: a time of day does not go stale as "2 minutes ago" would. */
export function shortTime(at: number): string {
  return (isToday(at) ? CLOCK : DAY_AND_CLOCK).format(at);
}

/** Where there is room for either the day or the time. */
export function briefTime(at: number): string {
  return (isToday(at) ? CLOCK : DAY).format(at);
}

function isToday(at: number): boolean {
  return new Date(at).toDateString() === new Date().toDateString();
}

export function fullTime(at: number): string {
  return FULL.format(at);
}

export function timeAgo(at: number): string {
  const elapsed = Date.now() - at;
  const unit = UNITS.find(([, length]) => elapsed >= length);
  return unit ? RELATIVE.format(-Math.floor(elapsed / unit[1]), unit[0]) : 'less than a minute ago';
}
