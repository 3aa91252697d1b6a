// The addresses of a page's links that page or sort. None is followed.

import { findAll, nearest, textOf, visible } from "./dom.js";
import { isHeadingRow } from "./tables.js";

const MOST_LINKS = 50;
const STEPS = "[rel~=next i], [rel~=prev i]";
const PAGINATION = "[class*=paginat i], [class*=pager i], [id*=paginat i], [aria-label*=paginat i]";
// A script decides where these lead.
const SCRIPTED = "[onclick], [hx-get], [hx-post], [data-hx-get], [data-action], [download]";
const CLEARS = /\b(clear|reset|remove|unfilter)\b|^[×✕✖x]$/i;

function isInAHeading(link) {
  const cell = nearest(link, "th, [role=columnheader]");
  return Boolean(cell) && (cell.matches("[role=columnheader]") || isHeadingRow(cell.parentElement));
}

function leadsOn(link) {
  const words = [textOf(link), link.title, link.getAttribute("aria-label")];
  return (
    !/^#(?![/!])/.test(link.getAttribute("href")) &&
    !link.matches(SCRIPTED) &&
    !nearest(link, ".disabled, [aria-disabled=true]") &&
    !words.some((text) => CLEARS.test(text ?? "")) &&
    visible(link)
  );
}

export function onwardLinks() {
  const links = findAll("a[href]").filter((link) => link instanceof HTMLAnchorElement);
  const addresses = (isOfTheKind) =>
    [...new Set(links.filter((link) => isOfTheKind(link) && leadsOn(link)).map(({ href }) => href))].slice(
      0,
      MOST_LINKS,
    );
  // A box around a whole table may be marked as having pages.
  const isInAPager = (link) => nearest(link, PAGINATION)?.querySelector("td, [role=gridcell]") === null;
  return { paging: addresses((link) => link.matches(STEPS) || isInAPager(link)), sorting: addresses(isInAHeading) };
}
