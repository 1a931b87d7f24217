// Prompts, paths and chat ids are anyone's text. Each place that shows text has some syntax that must not fire.
import { headline } from '../../system/text';

const ZERO_WIDTH_SPACE = '\u200b';

/** For notifications and progress, where `[label](command:…)` would become a link that runs a command. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', `]${ZERO_WIDTH_SPACE}(`);
}

/** For quick picks and the status bar, where `$(name)` would become an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', `$${ZERO_WIDTH_SPACE}(`);
}

export function oneLine(text: string, width = 100): string {
  return headline(text, width).replace(/\p{Cc}/gu, ' ');
}
