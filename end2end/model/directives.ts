// Replies that directives in the prompt select. The newest user message with `mock:<script> key=value ...` decides:
//   mock:short                  one line
//   mock:long kb=100 rate=1000  Markdown with code, in deltas of 4 characters (chunk=N)
//   mock:think                  reasoning, then an answer
//   mock:call [["tool",{...}]]  one tool call per step (the JSON is the rest of the line), then an answer
//   mock:fail status=500        an HTTP error
// `tag=T` wraps the answer in BEGIN-T ... END-T, and `wait=MS` delays the first delta.
import { type ChatRequest, getMessageText } from './chat.ts';
import type { Call, Reply } from './reply.ts';

const DIRECTIVE = /mock:(\w+)(.*)/g;

const generateSection = (n: number) => `## Step ${n}: tighten the parser

The **tokenizer** in \`src/lex_${n}.rs\` allocates once per token, which *dominates* the profile.
Borrowing from the input removes the copies and keeps the public interface as it is today.

- keep spans as byte offsets
- return \`Result\` instead of panicking
- cover the empty input in a test

\`\`\`rust
pub fn split_${n}(input: &str) -> Result<Vec<&str>, Error> {
    let mut out = Vec::with_capacity(${n});
    for word in input.split_whitespace() {
        if word.len() > MAX_LEN {
            return Err(Error::TooLong(word.len())); // reject early
        }
        out.push(word);
    }
    Ok(out)
}
\`\`\`

| case | before | after |
| --- | --- | --- |
| small | ${n} ms | 1 ms |
| large | ${n * 9} ms | 7 ms |

`;

/** Whole sections of deterministic Markdown, at least `kb` thousand bytes long. */
function generateMarkdown(kb: number): string {
  let text = '';
  for (let n = 1; text.length < kb * 1000; n++) text += generateSection(n);
  return text;
}

export function buildDirectiveReply({ messages }: ChatRequest): Reply {
  const promptIndex = messages.findLastIndex((message) => message.role === 'user' && getMessageText(message).match(DIRECTIVE));
  const prompt = messages[promptIndex];
  if (!prompt) return { text: 'Hello from the mock model.' };

  const [, script, rest = ''] = [...getMessageText(prompt).matchAll(DIRECTIVE)].at(-1) ?? [];
  const [settings = ''] = rest.split('[');
  const options = new Map([...settings.matchAll(/(\w+)=(\S+)/g)].map(([, key, value]) => [key, value]));
  const getNumber = (key: string, fallback: number) => Number(options.get(key) ?? fallback);
  const tag = options.get('tag');
  const streamOptions = { tag, rate: getNumber('rate', 0), chunk: getNumber('chunk', 4), delayMs: getNumber('wait', 0) };
  const buildAnswer = (text: string) => ({ ...streamOptions, text: tag ? `BEGIN-${tag}\n\n${text}\n\nEND-${tag}` : text });

  switch (script) {
    case 'long':
      return buildAnswer(generateMarkdown(getNumber('kb', 4)));
    case 'think':
      return { ...buildAnswer('Here is my answer.'), reasoning: 'Let me weigh the options first. '.repeat(20) };
    case 'fail':
      return { tag, error: { status: getNumber('status', 500) } };
    case 'call': {
      const step = messages.slice(promptIndex).filter((message) => message.role === 'tool').length;
      const call = (JSON.parse(rest.slice(settings.length)) as Call[])[step];
      return call ? { ...streamOptions, calls: [call], reasoning: `Next I will use ${call[0]}.` } : buildAnswer('All steps are done.');
    }
    default:
      return buildAnswer('A short reply.');
  }
}
