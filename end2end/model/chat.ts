// The chat-completions request, and the rules by which real services reject one.

export interface ToolCall {
  id: string;
  function: { name: string; arguments: string };
}

export interface Message {
  role: 'system' | 'developer' | 'user' | 'assistant' | 'tool';
  content?: string | { type: string; text?: string; image_url?: { url: string } }[] | null;
  reasoning_content?: string;
  tool_calls?: ToolCall[];
  tool_call_id?: string;
}

export interface ChatRequest {
  model: string;
  messages: Message[];
  tools?: { function: { name: string; description?: string; parameters?: unknown } }[];
  [option: string]: unknown;
}

export function getMessageText({ content }: Message): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : (content ?? '');
}

/** Returns the message of the 400 that a real service would send, or undefined for a valid request. */
export function getValidationError({ model, messages, stream }: ChatRequest): string | undefined {
  if (!model || !messages?.length) return "'model' and 'messages' are required";
  if (stream !== true) return 'this mock only streams';
  const pendingCallIds = new Set<string>();
  const describePendingCalls = () =>
    `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id': ${[...pendingCallIds].join(', ')}`;
  for (const message of messages) {
    if (message.role === 'tool') {
      if (!pendingCallIds.delete(message.tool_call_id ?? '')) return `no open tool call has the id '${message.tool_call_id}'`;
      continue;
    }
    if (pendingCallIds.size > 0) return describePendingCalls();
    const calls = message.tool_calls ?? [];
    if (message.role === 'assistant' && !message.content && !message.reasoning_content && calls.length === 0) {
      return 'an assistant message is empty';
    }
    for (const { id, function: call } of calls) {
      if (!id || pendingCallIds.has(id)) return `the tool call id '${id}' is empty or repeated`;
      if (!isJsonObject(call.arguments)) return `the arguments of '${id}' are not a JSON object: ${call.arguments}`;
      pendingCallIds.add(id);
    }
  }
  return pendingCallIds.size > 0 ? describePendingCalls() : undefined;
}

function isJsonObject(text: string): boolean {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null && !Array.isArray(value);
  } catch {
    return false;
  }
}
