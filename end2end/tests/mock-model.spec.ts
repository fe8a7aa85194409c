// The other tests rely on the mock to refuse what real services refuse.
import { expect, test } from '@playwright/test';
import { type Message, getValidationError } from '../model/chat.ts';

const user: Message = { role: 'user', content: 'Go.' };
const result = (id: string): Message => ({ role: 'tool', tool_call_id: id, content: 'ok' });
const calls = (json: string, ...ids: string[]): Message => ({
  role: 'assistant',
  tool_calls: ids.map((id) => ({ id, function: { name: 'read', arguments: json } })),
});
const validate = (...messages: Message[]) => getValidationError({ model: 'mock', stream: true, messages: [user, ...messages] });

test('each tool call needs one result directly after it, and arguments that are a JSON object', () => {
  expect(validate(calls('{}', 'a', 'b'), result('b'), result('a'), user)).toBeUndefined();
  expect(validate(calls('{}', 'a', 'b'), result('a'))).toContain('must be followed by tool messages');
  expect(validate(calls('{}', 'a'), user, result('a'))).toContain('must be followed by tool messages');
  expect(validate(calls('{}', 'a'), result('a'), result('a'))).toContain('no open tool call');
  expect(validate(calls('{}', 'a', 'a'), result('a'))).toContain('repeated');
  expect(validate(calls('{"path": "sr', 'a'), result('a'))).toContain('not a JSON object');
  expect(validate(calls('[]', 'a'), result('a'))).toContain('not a JSON object');
  expect(validate({ role: 'assistant', content: '' }, user)).toContain('empty');
});
