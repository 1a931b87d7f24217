// The scripts between an agent and dist/hook.js. They use nothing but the shell, since PATH may hold anything.
import path from 'node:path';
import { relativeTo } from '../../system/paths';
import { nodeFlags } from '../../system/processes';
import { quoteForShell } from '../../system/shell-quoting';
import { ASK_RECORDER } from './launcher-pipes';

export const NO_NODE_FILE = 'no-node';
export const NO_NODE =
  'Turnback is not recording: it found no Node.js. Open the editor, or run turnback connect again.';

/** An editor's server keeps its Node in a folder that is named for its version. */
const EDITOR_NODES = [
  '"$HOME"/.*-server*/bin/*/node',
  '"$HOME"/.*-server*/bin/*/*/node',
  '"$HOME"/.*-server*/cli/servers/*/server/node',
  '"$HOME"/.nvm/versions/node/*/bin/node',
  '/opt/homebrew/bin/node',
  '/usr/local/bin/node',
  '/usr/bin/node',
  '/snap/code/current/usr/share/code/code',
];

export function posixEntry(dataPath: string, userHome: string): string {
  const inHome = relativeTo(userHome, dataPath);
  return `# Your coding agents' hooks call this file. "turnback disconnect" removes it.
TURNBACK_HOME=${inHome ? `"$HOME"/${quoteForShell(inHome)}` : quoteForShell(dataPath)}
[ -f "$TURNBACK_HOME/launcher/launcher.sh" ] && . "$TURNBACK_HOME/launcher/launcher.sh"
exit 0
`;
}

export function posixLauncher(nodes: string[]): string {
  return `# Written by Turnback. Runs a hook with the first Node.js that works.
export TURNBACK_HOME ELECTRON_RUN_AS_NODE=1
# Some agents pass on the project's .env.
unset NODE_OPTIONS
# Turnback makes no secure connection, and loading the certificates would slow every start of Node.js.
unset NODE_EXTRA_CA_CERTS
agent=$1 event=$2
${ASK_RECORDER}export TURNBACK_OFFER
record() {
  [ -f "$1" ] && [ -x "$1" ] || return
  set -- ${['"$1"', ...nodeFlags()].join(' ')} "$TURNBACK_HOME/launcher/start.js" hook "$agent" "$event"
  if [ -n "$tb_payload" ]; then printf %s "$tb_payload" | "$@"; else "$@"; fi && exit 0
}
for node in ${nodes.map(quoteForShell).join(' ')}; do record "$node"; done
# Only absolute entries: a relative one would find a program in the project.
rest=$PATH:
while [ -n "$rest" ]; do
  case $rest in /*) record "\${rest%%:*}/node" ;; esac
  rest=\${rest#*:}
done
for node in ${EDITOR_NODES.join(' ')}; do record "$node"; done
echo "$agent" >"$TURNBACK_HOME/launcher/${NO_NODE_FILE}"
case $agent.$event in
  opencode.chat.message) echo '{"forPerson":"${NO_NODE}"}' ;;
  copilot.userPromptSubmitted) echo '{"type":"progress","message":"${NO_NODE}"}' ;;
  *.UserPromptSubmit | *.BeforeAgent | qwen.Stop) echo '{"systemMessage":"${NO_NODE}"}' ;;
esac
`;
}

export function windowsEntry(dataPath: string, userHome: string): string {
  return batch([
    'rem Your coding agents\' hooks call this file. "turnback disconnect" removes it.',
    'setlocal',
    `set "TURNBACK_HOME=${batchPath(dataPath, userHome)}"`,
    // Without "call", which would expand the path a second time, the launcher takes this script's place.
    'if exist "%TURNBACK_HOME%\\launcher\\launcher.cmd" "%TURNBACK_HOME%\\launcher\\launcher.cmd" %*',
    'exit /b 0',
  ]);
}

export function windowsLauncher(nodes: string[], userHome: string): string {
  return batch([
    'setlocal',
    'for %%d in ("%~dp0..") do set "TURNBACK_HOME=%%~fd"',
    'set "ELECTRON_RUN_AS_NODE=1"',
    'set "NODE_OPTIONS="',
    'set "NODE_EXTRA_CA_CERTS="',
    'set "TURNBACK_NODE="',
    ...nodes
      .map((node) => batchPath(node, userHome))
      .map((node) => `if not defined TURNBACK_NODE if exist "${node}" set "TURNBACK_NODE=${node}"`),
    // From here, a relative entry of PATH finds nothing in the project.
    'pushd "%~dp0"',
    'if not defined TURNBACK_NODE for %%n in (node.exe) do set "TURNBACK_NODE=%%~$PATH:n"',
    'popd',
    `if not defined TURNBACK_NODE >"%~dp0${NO_NODE_FILE}" echo %1`,
    `if defined TURNBACK_NODE "%TURNBACK_NODE%" "%~dp0start.js" hook %* 2>nul`,
    'exit /b 0',
  ]);
}

function batch(lines: string[]): string {
  return ['@echo off', ...lines, ''].join('\r\n');
}

/** cmd reads a script in the console's code page, which may not spell the person's name. */
function batchPath(file: string, userHome: string): string {
  const inHome = relativeTo(userHome, file, path.win32);
  const escaped = (inHome ?? file).replaceAll('%', '%%').replaceAll('/', '\\');
  return inHome === undefined ? escaped : `%USERPROFILE%\\${escaped}`;
}
