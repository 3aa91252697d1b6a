// Reads an assistant's page: the lines of text and the links that a person can see on it.

import { atOneMoment, findAll, parentOf, textOf, visible } from "./dom.js";

// The tags from the root to an element. A link of the page's menu keeps these when the page is drawn again.
function placeOf(element) {
  const tags = [];
  for (let node = element; node; node = parentOf(node)) tags.push(node.localName);
  return tags.join("<");
}

function read() {
  const links = findAll("a[href]").filter((link) => typeof link.href === "string" && visible(link));
  const roots = [document.body, ...findAll("*").flatMap((element) => [...(element.shadowRoot?.children ?? [])])];
  return {
    links: links.map((link) => [placeOf(link), link.href, textOf(link)]),
    lines: roots
      .filter((root) => root && !root.matches("style, script"))
      .flatMap((root) => (root.innerText ?? "").split("\n")),
  };
}

export const readAssistant = () => atOneMoment(read);
