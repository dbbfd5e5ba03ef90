// Stored text reaches the document only as text. Even so, control characters and those that reorder
// text could hide or disguise what was run. So they are shown escaped, wherever they occur.

import { options } from "preact";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it looks for
const COLOUR_CODE = /\x1b\[[0-9;]*m|\r(?=\n|$)/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: as above
const HIDDEN = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

export function safe(text: string): string {
  return text.replace(COLOUR_CODE, "").replace(HIDDEN, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function safeChildren(children: unknown): unknown {
  if (typeof children === "string") return safe(children);
  return Array.isArray(children) ? children.map(safeChildren) : children;
}

/** Makes every text that is rendered safe, so that no view can forget to. */
export function escapeAllText(): void {
  const next = options.vnode;
  options.vnode = (vnode) => {
    const props: { children?: unknown } = vnode.props;
    if (props.children !== undefined) props.children = safeChildren(props.children);
    next?.(vnode);
  };
}
