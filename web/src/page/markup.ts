// HTML from the worker. A Python program can forge it, so it loses whatever could run, load or lead anywhere.

import DOMPurify from "dompurify";
import "tfsh-screen/player.js";

const PLAYER = "tfsh-player-v1";
const PROSE = "div span pre p code em strong small ul ol li h1 h2 h3 h4 h5 h6 blockquote hr br wbr img";
const TABLES_AND_DRAWINGS = "table thead tbody tr th td svg g rect path polygon circle text tspan title";

const RULES = {
  ALLOWED_TAGS: [...`${PROSE} ${TABLES_AND_DRAWINGS}`.split(" "), PLAYER],
  FORBID_ATTR: ["id", "name", "href", "xlink:href", "srcset", "background", "popover"],
  ALLOWED_URI_REGEXP: /^(?!.*[:/])/,
  ADD_FORBID_CONTENTS: ["button"],
  ADD_URI_SAFE_ATTR: ["xmlns"],
  RETURN_DOM_FRAGMENT: true as const,
};

export function harmless(html: string): DocumentFragment {
  return DOMPurify.sanitize(String(html), RULES) ?? new DocumentFragment();
}

Object.assign(customElements.get(PLAYER) ?? {}, {
  write: (part: Element, html: string) => part.replaceChildren(harmless(html)),
});
