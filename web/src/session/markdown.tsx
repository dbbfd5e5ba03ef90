// An agent's Markdown. Only its tokens are used, so no stored text becomes markup: HTML is shown as
// it was written, and a link or an image is its words with its address, which nothing follows.

import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChild, JSX } from "preact";
import { Marked } from "../terms";

/** Some short texts take a Markdown parser very long, and so a long one is shown plain. */
const LONGEST = 30_000;

function tokensOf(text: string): Token[] | undefined {
  try {
    return text.length <= LONGEST ? new Lexer({ gfm: true, breaks: true }).lex(text) : undefined;
  } catch {
    return undefined; // It nests too deeply.
  }
}

export function Markdown({ text }: { text: string }): JSX.Element {
  const tokens = tokensOf(text);
  return <div class={tokens ? "markdown" : "plain"}>{tokens ? all(tokens) : <Marked text={text} />}</div>;
}

// No extension is in use, so every token is one of the library's own.
const all = (tokens: Token[]): ComponentChild[] => tokens.map((token) => one(token as MarkedToken));

function one(token: MarkedToken): ComponentChild {
  switch (token.type) {
    case "space":
      return null;
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "heading":
      return <p class={`title${Math.min(token.depth, 3)}`}>{all(token.tokens)}</p>;
    case "blockquote":
      return <blockquote>{all(token.tokens)}</blockquote>;
    case "code":
      return (
        <pre>
          <Marked text={token.text} />
        </pre>
      );
    case "list": {
      const entries = token.items.map((entry, i) => <li key={i}>{all(entry.tokens)}</li>);
      return token.ordered ? <ol start={token.start || 1}>{entries}</ol> : <ul>{entries}</ul>;
    }
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return <Table token={token} />;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
      return <strong>{all(token.tokens)}</strong>;
    case "em":
      return <em>{all(token.tokens)}</em>;
    case "del":
      return <del>{all(token.tokens)}</del>;
    case "codespan":
      return (
        <code>
          <Marked text={token.text} />
        </code>
      );
    case "link":
      return [all(token.tokens), !token.href.endsWith(token.text) && <span key="address" class="quiet">{` (${token.href})`}</span>];
    case "text":
      return token.tokens ? all(token.tokens) : <Marked text={token.text} />;
    case "escape":
      return token.text;
    default:
      return (
        <span class="plain">
          <Marked text={token.raw} />
        </span>
      );
  }
}

function Table({ token }: { token: Tokens.Table }): JSX.Element {
  return (
    <table>
      <thead>
        <tr>
          {token.header.map((cell, i) => (
            <th key={i}>{all(cell.tokens)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {token.rows.map((row, r) => (
          <tr key={r}>
            {row.map((cell, i) => (
              <td key={i}>{all(cell.tokens)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
