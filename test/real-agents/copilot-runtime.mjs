// Sends one prompt to the runtime behind VS Code's Copilot session type, started as VS Code starts it. The session type
// itself asks for a sign-in. Arguments: VS Code's folder, the prompt, and a chat to resume.
import { createRequire } from 'node:module';
import path from 'node:path';

const [editor, prompt, chat] = process.argv.slice(2);
const packages = path.join(editor, 'node_modules/@github');
const { approveAll, CopilotClient, RuntimeConnection } = createRequire(import.meta.url)(`${packages}/copilot-sdk`);

const platform = `linux-${process.arch}`;
const client = new CopilotClient({
  useLoggedInUser: false,
  connection: RuntimeConnection.forStdio({
    path: `${packages}/copilot-sdk-${platform}/prebuilds/${platform}/copilot-runtime`,
  }),
  env: {
    ...process.env,
    COPILOT_CLI_RUN_AS_NODE: '1',
    GITHUB_COPILOT_INTEGRATION_ID: 'code-oss',
    AI_AGENT: 'github_copilot_vscode_agent',
  },
});
const options = {
  model: 'scripted',
  provider: { type: 'openai', baseUrl: process.env.SCRIPTED_URL },
  workingDirectory: process.cwd(),
  streaming: true,
  enableFileHooks: true,
  enableConfigDiscovery: true,
  onPermissionRequest: approveAll,
};
await client.start();
try {
  const session = await (chat ? client.resumeSession(chat, options) : client.createSession(options));
  await session.sendAndWait({ prompt }, 200_000);
} finally {
  await client.stop();
}
