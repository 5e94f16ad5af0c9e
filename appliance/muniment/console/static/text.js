// Stored text as elements. Agents write Markdown, of which code, bold type and headings are shown as such.
// Nothing in it becomes a link, a picture or markup.

import { h } from "./dom.js";
import { shortened } from "./format.js";

const LISTED_CHARACTERS = 2000;
const FENCED = /^[ \t]*```[\w+-]*\n(?<block>[^]*?)(?:\n[ \t]*```[ \t]*$|$(?![^]))/;
const CODE = /(?<!`)(?<ticks>`{1,3})(?<code>[^`\n]+)\k<ticks>(?!`)/;
// Not the stars of a glob, a power or `**kwargs`.
const BOLD = /(?<=^|[\s(])\*\*(?<bold>[^\s*/](?:[^\n]{0,200}?[^\s*/])?)\*\*(?![\w/*])/;
const HEADING = /^(?:#{2,6} )+(?<heading>.+)/;
const MARKED = new RegExp([FENCED, CODE, BOLD, HEADING].map((each) => each.source).join("|"), "gm");
const WORD_PARTS = /(?<=[/_])(?=[^/_])|(?<=[a-z])(?=[A-Z])/;

export function formatted(text) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(MARKED)) {
    parts.push(text.slice(end, match.index), marked(match.groups));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

function marked({ block, code, bold, heading }) {
  if (code) return h("code.quoted", code);
  return block === undefined ? h("b", formatted(bold ?? heading)) : h("code", block);
}

/** For a list, where an empty line would take the place of one that says something. */
export const compact = (text) => formatted(shortened(text, LISTED_CHARACTERS).replace(/\n\s*\n/g, "\n"));

/** On one line and without marks, for a label. */
export const plain = (text) => h("", compact(text)).textContent.replace(/\s+/g, " ");

/** Where a path or an identifier can be broken across lines. */
export const wordParts = (name) => name.split(WORD_PARTS);

export const breakable = (name) => wordParts(name).map((part, place) => [place > 0 && h("wbr"), part]);
