// Reads an account's stars from the matches that the server has recorded, so that its ladder follows it.

import { accountLadder, addRecordedMatches } from "../state/progress.js";
import { currentAccount } from "../state/saved.js";
import { call } from "./rpc.js";

/** The first page is small, since it nearly always reaches the match that was newest last time. */
const FIRST_PAGE_SIZE = 20;
const LATER_PAGE_SIZE = 500;
const MAX_PAGES = 21;

/**
 * Adds the matches that are new since the last call. If the server cannot be asked, the saved stars stay.
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export async function refreshAccountLadder(signal) {
  const account = currentAccount();
  if (!account) {
    return;
  }
  const matches = await matchesSince(accountLadder().newestMatchId, signal).catch(() => []);
  // Another tab may have signed out meanwhile.
  if (currentAccount()?.token === account.token) {
    addRecordedMatches(matches);
  }
}

/**
 * @param {string | undefined} knownMatchId
 * @param {AbortSignal} signal
 * @returns {Promise<MatchSummary[]>} The account's matches, newest first, at least as far back as the known one.
 */
async function matchesSince(knownMatchId, signal) {
  const found = [];
  /** @type {object} */
  let request = { pageSize: FIRST_PAGE_SIZE };
  for (let page = 0; page < MAX_PAGES; page++) {
    const { matches = [], nextPageToken } = await call("ListHistory", request, { signal });
    found.push(...matches);
    if (!nextPageToken || matches.some((match) => match.matchId === knownMatchId)) {
      break;
    }
    request = { pageSize: LATER_PAGE_SIZE, pageToken: nextPageToken };
  }
  return found;
}
