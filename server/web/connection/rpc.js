// Calls the services of rps.v1, by the Connect protocol with JSON.

import { currentAccount, load } from "../state/saved.js";

/**
 * @typedef {object} CallOptions
 * @property {AbortSignal} [signal]
 * @property {number} [timeout] Milliseconds of silence after which the connection counts as lost.
 * @property {string} [playerToken] A token to send in place of the saved account's.
 */

/** @typedef {{reason?: string, retryDelay?: number}} ErrorFacts */

const DEFAULT_TIMEOUT_MS = 10_000;
const METHODS_WITH_ACCOUNT = ["TakeSeat", "JoinTournament", "GetStats", "ListHistory", "GetReplay"];
const TOURNAMENT_METHOD = /Tournament|RemoveEntrant|MakeUpNames/;
const RETRYABLE_REASONS = ["BUSY", "START_TIMEOUT"];
/** The message about a bad value begins with the request's field, and may go on with a limit. */
const BAD_FIELD = /^(?<field>[\w.]+): (the limit is (?<limit>[\d,]+))?/;
const UNAUTHORIZED = 401;

const DURATION_FIELDS = ["timeLeft", "startsIn", "elapsed", "retryDelay"];
/** The enum of each request's field that has one. */
const REQUEST_ENUMS = new Map([
  ["throw", "THROW"],
  ["variant", "VARIANT"],
  ["encoding", "ENCODING"],
  ["format", "TOURNAMENT_FORMAT"],
  ["decide", "DECIDE"],
]);
const ANSWER_ENUM_FIELD =
  /^(yours|theirs|forecast|throw|lastThrow|outcome|after|reason|variant|difficulty|kind|phase|format|decide|decision)$/;
const ENUM_PREFIX =
  /^(THROW|OUTCOME|FINISH_REASON|VARIANT|DIFFICULTY|[A-Z]+_KIND|TOURNAMENT_(PHASE|FORMAT)|DECIDE|DECISION)_/;

/** On a stream, each message follows a header: one byte of flags, and then the length in four bytes. */
const HEADER_BYTES = 5;
const LENGTH_OFFSET = 1;
const END_OF_STREAM_FLAG = 2;

/** An error from the server. Made with no argument, it means that the server could not be reached. */
export class RpcError extends Error {
  /** @param {{code?: string, message?: string, details?: {debug?: ErrorFacts}[]}} [error] */
  constructor({ code = "unavailable", message = "", details = [] } = {}) {
    super(message);
    /** @type {ErrorFacts} */
    const facts = {};
    for (const detail of details) {
      Object.assign(facts, detail.debug);
    }
    const { field, limit } = message.match(BAD_FIELD)?.groups ?? {};
    this.code = code;
    this.field = field;
    this.limit = limit ? Number(limit.replaceAll(",", "")) : undefined;
    this.reason = facts.reason ?? "";
    this.retryDelay = facts.retryDelay ?? 0;
    this.isRetryable = code === "unavailable" || RETRYABLE_REASONS.includes(this.reason);
  }
}

/**
 * @param {unknown} error
 * @returns {string} The server's reason, such as "UNKNOWN_CODE", or "" for any other error.
 */
export function reasonOf(error) {
  return error instanceof RpcError ? error.reason : "";
}

/**
 * @param {ServerInfo} server
 * @param {Feature} feature
 * @returns {boolean} Whether the server's operator has left the feature on.
 */
export function offers({ turnedOff = [] }, feature) {
  return !turnedOff.includes(feature);
}

/**
 * Calls a method that has one answer.
 * @template {keyof Answers} Method
 * @param {Method} method
 * @param {object} [request]
 * @param {CallOptions} [options]
 * @returns {Promise<Answers[Method]>}
 */
export async function call(method, request = {}, options = {}) {
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of post(method, "application/json", serialize(request), options)) {
    text += decoder.decode(chunk, { stream: true });
  }
  try {
    return parse(text);
  } catch {
    // Something other than the server answered, such as the sign-in page of a hotel's Wi-Fi.
    throw new RpcError();
  }
}

/**
 * Calls a method that has a stream of answers.
 * @template {keyof StreamedAnswers} Method
 * @param {Method} method
 * @param {object} request
 * @param {CallOptions} options
 * @returns {AsyncGenerator<StreamedAnswers[Method]>}
 */
export async function* stream(method, request, options) {
  const json = new TextEncoder().encode(serialize(request));
  const body = concatenate(new Uint8Array(HEADER_BYTES), json);
  new DataView(body.buffer).setUint32(LENGTH_OFFSET, json.length);

  let unread = new Uint8Array();
  for await (const chunk of post(method, "application/connect+json", body, options)) {
    unread = concatenate(unread, chunk);
    while (unread.length >= HEADER_BYTES) {
      const header = new DataView(unread.buffer, unread.byteOffset);
      const end = HEADER_BYTES + header.getUint32(LENGTH_OFFSET);
      if (unread.length < end) {
        break;
      }
      const message = parse(new TextDecoder().decode(unread.subarray(HEADER_BYTES, end)));
      if (header.getUint8(0) & END_OF_STREAM_FLAG) {
        if (message.error) {
          throw new RpcError(message.error);
        }
        return;
      }
      unread = unread.subarray(end);
      yield message;
    }
  }
  // The server always ends a stream with a flagged message, so this one was cut.
  throw new RpcError();
}

/**
 * Sends a request, and yields the answer's bytes as they arrive. Whatever goes wrong on the way, a proxy's error
 * page included, becomes an `unavailable` error.
 * @param {string} method
 * @param {string} contentType
 * @param {BodyInit} body
 * @param {CallOptions} options
 * @returns {AsyncGenerator<Uint8Array<ArrayBuffer>>}
 */
async function* post(method, contentType, body, { signal, timeout = DEFAULT_TIMEOUT_MS, playerToken }) {
  const service = TOURNAMENT_METHOD.test(method) ? "TournamentService" : "GameService";
  const headers = requestHeaders(method, contentType, playerToken);

  throwIfAborted(signal);
  const request = new AbortController();
  const abortRequest = () => request.abort();
  signal?.addEventListener("abort", abortRequest);
  let silenceTimer = setTimeout(abortRequest, timeout);
  try {
    const url = `rps.v1.${service}/${method}`;
    const response = await fetch(url, { method: "POST", headers, body, signal: request.signal });
    if (!response.ok || !response.body) {
      throw await refusalIn(response, "authorization" in headers);
    }
    const reader = response.body.getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      clearTimeout(silenceTimer);
      silenceTimer = setTimeout(abortRequest, timeout);
      yield read.value;
    }
  } catch (error) {
    throwIfAborted(signal);
    throw error instanceof RpcError ? error : new RpcError();
  } finally {
    clearTimeout(silenceTimer);
    signal?.removeEventListener("abort", abortRequest);
    abortRequest();
  }
}

/** @param {AbortSignal} [signal] */
function throwIfAborted(signal) {
  if (signal?.aborted) {
    throw new DOMException("The call was stopped.", "AbortError");
  }
}

/**
 * Reads the error of a failed call. A proxy's basic authentication and the server's shared key both need the
 * `authorization` header, so either the proxy refuses the key, or the server finds a key that the page never sent.
 * Those, and a proxy's refusal alone, get reasons of the page's own.
 * @param {Response} response
 * @param {boolean} wasKeySent
 * @returns {Promise<RpcError>}
 */
async function refusalIn(response, wasKeySent) {
  if (asksForBasicAuthentication(response)) {
    return refusal(wasKeySent ? "TWO_PASSWORDS" : "PROXY_SIGN_IN");
  }
  const error = new RpcError(parse(await response.text()));
  return error.reason === "WRONG_SHARED_KEY" && !wasKeySent ? refusal("TWO_PASSWORDS") : error;
}

/**
 * Rejects if a proxy's basic authentication would refuse a shared key. A call with the key cannot tell, since the
 * browser holds it up to ask for the proxy's password again. It does not do so for a request with no credentials.
 * @returns {Promise<void>}
 */
export async function checkKeyCanBeSent() {
  const response = await fetch("web/icon.svg", { credentials: "omit", cache: "no-store" }).catch(() => undefined);
  if (response && asksForBasicAuthentication(response)) {
    throw refusal("TWO_PASSWORDS");
  }
}

/**
 * @param {Response} response
 * @returns {boolean}
 */
function asksForBasicAuthentication({ status, headers }) {
  return status === UNAUTHORIZED && /^basic/i.test(headers.get("www-authenticate") ?? "");
}

/**
 * @param {string} reason
 * @returns {RpcError}
 */
function refusal(reason) {
  return new RpcError({ code: "unauthenticated", details: [{ debug: { reason } }] });
}

/**
 * Adds a private server's shared key to every call, and the account's token only to the calls that
 * use it.
 * @param {string} method
 * @param {string} contentType
 * @param {string} [playerToken]
 * @returns {Record<string, string>}
 */
function requestHeaders(method, contentType, playerToken = currentAccount()?.token) {
  /** @type {Record<string, string>} */
  const headers = { "content-type": contentType, "connect-protocol-version": "1" };
  const sharedKey = load("key");
  if (sharedKey) {
    headers.authorization = `Bearer ${sharedKey}`;
  }
  if (playerToken && METHODS_WITH_ACCOUNT.includes(method)) {
    headers["rps-player-token"] = playerToken;
  }
  return headers;
}

/**
 * Writes a request as JSON, with enums spelled as protobuf wants them: the throw "rock" becomes "THROW_ROCK".
 * @param {object} request
 * @returns {string}
 */
function serialize(request) {
  return JSON.stringify(request, (key, value) => {
    const prefix = REQUEST_ENUMS.get(key);
    return prefix && value ? `${prefix}_${value}`.toUpperCase() : value;
  });
}

/**
 * Reads an answer: enums become lower-case words, durations become milliseconds, and a score gets
 * the zeros that protobuf's JSON omits.
 * @param {string} json
 * @returns {any}
 */
function parse(json) {
  return JSON.parse(json, (key, value) => {
    if (key === "score") {
      return { wins: 0, losses: 0, draws: 0, ...value };
    }
    if (key === "turnedOff") {
      return value.map((/** @type {string} */ feature) => feature.replace("FEATURE_", "").toLowerCase());
    }
    if (DURATION_FIELDS.includes(key)) {
      return Number.parseFloat(value) * 1000;
    }
    if (ANSWER_ENUM_FIELD.test(key) && ENUM_PREFIX.test(value)) {
      return value.replace(ENUM_PREFIX, "").toLowerCase();
    }
    return value;
  });
}

/**
 * @param {Uint8Array} head
 * @param {Uint8Array} tail
 * @returns {Uint8Array<ArrayBuffer>}
 */
function concatenate(head, tail) {
  const both = new Uint8Array(head.length + tail.length);
  both.set(head);
  both.set(tail, head.length);
  return both;
}
