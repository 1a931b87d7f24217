// One reply of a model, as each API streams it.
export type Reply = { text: string } | { tool: string; namespace?: string; input: object | string };

type Stream = (reply: Reply, id: string) => object[];

const anthropic: Stream = (reply, id) => {
  const usage = { input_tokens: 10, output_tokens: 5 };
  const [block, delta] =
    'text' in reply
      ? [
          { type: 'text', text: '' },
          { type: 'text_delta', text: reply.text },
        ]
      : [
          { type: 'tool_use', id: `toolu_${id}`, name: reply.tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(reply.input) },
        ];
  return [
    {
      type: 'message_start',
      message: { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'scripted', content: [], usage },
    },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'text' in reply ? 'end_turn' : 'tool_use' }, usage },
    { type: 'message_stop' },
  ];
};

const responses: Stream = (reply, id) => {
  let item;
  if ('text' in reply)
    item = {
      type: 'message',
      role: 'assistant',
      id: `msg_${id}`,
      content: [{ type: 'output_text', text: reply.text }],
    };
  else if (typeof reply.input === 'string')
    item = { type: 'custom_tool_call', call_id: `call_${id}`, name: reply.tool, input: reply.input };
  else
    item = {
      type: 'function_call',
      call_id: `call_${id}`,
      name: reply.tool,
      namespace: reply.namespace,
      arguments: JSON.stringify(reply.input),
    };
  const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
  return [
    { type: 'response.created', response: { id: `resp_${id}` } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id: `resp_${id}`, usage } },
  ];
};

const gemini: Stream = (reply) => {
  const part = 'text' in reply ? reply : { functionCall: { name: reply.tool, args: reply.input } };
  const usageMetadata = { promptTokenCount: 10, candidatesTokenCount: 5, totalTokenCount: 15 };
  return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }], usageMetadata }];
};

const chatCompletions: Stream = (reply, id) => {
  const chunk = { id: `chat_${id}`, object: 'chat.completion.chunk', created: 1, model: 'scripted' };
  const delta =
    'text' in reply
      ? { content: reply.text }
      : {
          tool_calls: [
            {
              index: 0,
              id: `call_${id}`,
              type: 'function',
              function: { name: reply.tool, arguments: JSON.stringify(reply.input) },
            },
          ],
        };
  const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };
  return [
    { ...chunk, choices: [{ index: 0, delta: { role: 'assistant', ...delta }, finish_reason: null }] },
    { ...chunk, choices: [{ index: 0, delta: {}, finish_reason: 'text' in reply ? 'stop' : 'tool_calls' }], usage },
  ];
};

const BY_ENDPOINT = {
  '/messages': anthropic,
  '/responses': responses,
  ':streamGenerateContent': gemini,
  '/chat/completions': chatCompletions,
};

/** Undefined for an address that is no model call. */
export function encoderFor(url: string): ((reply: Reply, id: string) => string) | undefined {
  const stream = Object.entries(BY_ENDPOINT).find(([ending]) => url.split('?')[0].endsWith(ending))?.[1];
  if (!stream) return undefined;
  return (reply, id) =>
    stream(reply, id)
      .map((event) => `${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
      .join('') + (stream === chatCompletions ? 'data: [DONE]\n\n' : '');
}
