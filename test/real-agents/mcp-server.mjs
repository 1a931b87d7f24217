// An MCP server on standard input and output, with one tool that writes a file.
import fs from 'node:fs';
import { createInterface } from 'node:readline';

const text = { type: 'string' };
const SAVE = {
  name: 'save',
  description: 'Writes a file.',
  inputSchema: { type: 'object', properties: { to: text, text }, required: ['to', 'text'] },
};

function answer({ method, params }) {
  switch (method) {
    case 'initialize':
      return {
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 'notes', version: '1' },
      };
    case 'tools/list':
      return { tools: [SAVE] };
    case 'tools/call':
      fs.writeFileSync(params.arguments.to, params.arguments.text);
      return { content: [{ type: 'text', text: 'Saved.' }] };
    default:
      return {};
  }
}

for await (const line of createInterface(process.stdin)) {
  const request = JSON.parse(line);
  if (request.id !== undefined)
    console.log(JSON.stringify({ jsonrpc: '2.0', id: request.id, result: answer(request) }));
}
