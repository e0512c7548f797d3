// Tables of figures, and lists that the server gives a page at a time.

import { html } from "./dom.js";
import { formatNumber, t } from "./language.js";
import { form } from "./parts.js";

/** @import { Child } from "./dom.js" */

/**
 * @param {string | number | bigint} [count] The server sends a 64-bit count as a string, and leaves out a 0.
 * @returns {string}
 */
export function formatCount(count = 0) {
  return formatNumber(BigInt(count));
}

/**
 * @param {Child} header
 * @param {Child[]} cells
 * @returns {HTMLElement}
 */
export function tableRow(header, ...cells) {
  return html("tr", {}, html("th", { scope: "row" }, header), ...cells.map((cell) => html("td", {}, cell)));
}

/**
 * @param {Child[]} columnTitles
 * @param {HTMLElement} body
 * @returns {HTMLElement}
 */
export function table(columnTitles, body) {
  const headers = columnTitles.map((title) => html("th", { scope: "col" }, title));
  return html("table", {}, html("thead", {}, html("tr", {}, ...headers)), body);
}

/**
 * Puts the first page of items into `list`.
 * @param {HTMLElement} list
 * @param {(pageToken?: string) => Promise<{items: Node[], nextPageToken?: string}>} fetchPage
 * @returns {Promise<HTMLElement>} A "Show more" button that adds the next page, and is hidden after the last.
 */
export async function fillByPages(list, fetchPage) {
  /** @type {string | undefined} */
  let pageToken;
  const showMore = form(t("button.showMore"), addPage);

  /** @returns {Promise<void>} */
  async function addPage() {
    const { items, nextPageToken } = await fetchPage(pageToken);
    list.append(...items);
    pageToken = nextPageToken;
    showMore.hidden = !nextPageToken;
  }

  await addPage();
  return showMore;
}
