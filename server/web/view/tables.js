// Tables, and lists that the server gives a page at a time.

import { html } from "./dom.js";
import { form } from "./parts.js";

/** @import { Child } from "./dom.js" */

/**
 * Counts arrive as strings, and not at all when they are 0.
 * @type {(count?: string | number | bigint) => string}
 */
export const figure = (count = 0) => BigInt(count).toLocaleString("en");

/** @type {(...cells: Child[]) => HTMLElement} */
export const row = (first, ...cells) =>
  html("tr", {}, html("th", { scope: "row" }, first), ...cells.map((cell) => html("td", {}, cell)));

/** @type {(columns: Child[], body: HTMLElement) => HTMLElement} */
export const table = (columns, body) =>
  html(
    "table",
    {},
    html("thead", {}, html("tr", {}, ...columns.map((title) => html("th", { scope: "col" }, title)))),
    body,
  );

/**
 * Puts the first page into `list`, and returns the button that adds each further one.
 * @type {(list: HTMLElement, read: (pageToken?: string) => Promise<[Node[], string?]>) => Promise<HTMLElement>}
 */
export async function paged(list, read) {
  /** @type {string | undefined} */
  let pageToken;
  const addPage = async () => {
    const [items, nextPageToken] = await read(pageToken);
    list.append(...items);
    pageToken = nextPageToken;
    more.hidden = !pageToken;
  };
  const more = form("Show more", addPage);
  await addPage();
  return more;
}
