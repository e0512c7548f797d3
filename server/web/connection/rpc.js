// Calls to the services of rps.v1, by the Connect protocol with JSON.

import { load, signedIn } from "../state/saved.js";

/**
 * @typedef {object} CallOptions
 * @property {AbortSignal} [signal]
 * @property {number} [timeout] Milliseconds of silence after which the connection counts as lost.
 * @property {string} [playerToken] Instead of the saved account's.
 */

/** @typedef {{debug?: {reason?: string, retryDelay?: number}}} ErrorDetail */

export class RpcError extends Error {
  /** @param {{code?: string, message?: string, details?: ErrorDetail[]}} error */
  constructor({ code = "unavailable", message = "", details = [] }) {
    super(message);
    /** @type {NonNullable<ErrorDetail["debug"]>} */
    const { reason = "", retryDelay = 0 } = Object.assign({}, ...details.map(({ debug }) => debug));
    this.code = code;
    this.reason = reason;
    this.retryDelay = retryDelay;
    this.isRetryable = code === "unavailable" || ["BUSY", "START_TIMEOUT"].includes(reason);
  }
}

/** @type {(error: unknown) => string} */
export const reasonOf = (error) => (error instanceof RpcError ? error.reason : "");

const CALLS_AS_ACCOUNT = ["TakeSeat", "JoinTournament", "GetStats", "ListHistory", "GetReplay"];
const ENUM_FIELDS = /^(yours|theirs|throw|outcome|after|reason|variant|difficulty|kind|phase|decision)$/;
const ENUM_PREFIX =
  /^(THROW|OUTCOME|FINISH_REASON|VARIANT|DIFFICULTY|INVITATION_KIND|PARTICIPANT_KIND|TOURNAMENT_PHASE|DECISION)_/;
const END_OF_STREAM = 2;
const HEADER_BYTES = 5;

/** @type {(text: string) => any} */
const parse = (text) =>
  JSON.parse(text, (key, value) => {
    if (key === "score") return { wins: 0, losses: 0, draws: 0, ...value };
    if (["timeLeft", "startsIn", "elapsed", "retryDelay"].includes(key)) return Number.parseFloat(value) * 1000;
    const isEnum = ENUM_FIELDS.test(key) && ENUM_PREFIX.test(value);
    return isEnum ? value.replace(ENUM_PREFIX, "").toLowerCase() : value;
  });

/** @type {(request: object) => string} */
const serialize = (request) =>
  JSON.stringify(request, (key, value) =>
    value && ["throw", "variant", "encoding"].includes(key) ? `${key}_${value}`.toUpperCase() : value,
  );

/**
 * The chunks of an answer. Whatever goes wrong on the way, a proxy's error page included, is `unavailable`.
 * @type {(method: string, type: string, body: BodyInit, options: CallOptions) => AsyncGenerator<Uint8Array<ArrayBuffer>>}
 */
async function* post(method, type, body, { signal, timeout = 10_000, playerToken = signedIn()?.token }) {
  /** @type {Record<string, string>} */
  const headers = { "content-type": type, "connect-protocol-version": "1" };
  if (load("key")) headers.authorization = `Bearer ${load("key")}`;
  if (playerToken && CALLS_AS_ACCOUNT.includes(method)) headers["rps-player-token"] = playerToken;

  signal?.throwIfAborted();
  const request = new AbortController();
  const abort = () => request.abort();
  signal?.addEventListener("abort", abort);
  let timer = setTimeout(abort, timeout);
  try {
    const service = /Tournament|RemoveEntrant|MakeUpNames/.test(method) ? "Tournament" : "Game";
    const response = await fetch(`/rps.v1.${service}Service/${method}`, {
      method: "POST",
      headers,
      body,
      signal: request.signal,
    });
    if (!response.ok || !response.body) throw new RpcError(parse(await response.text()));
    const reader = response.body.getReader();
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      clearTimeout(timer);
      timer = setTimeout(abort, timeout);
      yield read.value;
    }
  } catch (error) {
    signal?.throwIfAborted();
    throw error instanceof RpcError ? error : new RpcError({});
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
    abort();
  }
}

/** @type {<Method extends keyof Answers>(method: Method, request?: object, options?: CallOptions) => Promise<Answers[Method]>} */
export async function call(method, request = {}, options = {}) {
  const decoder = new TextDecoder();
  let text = "";
  for await (const chunk of post(method, "application/json", serialize(request), options)) {
    text += decoder.decode(chunk, { stream: true });
  }
  try {
    return parse(text);
  } catch {
    // Such as the sign-in page of a hotel's Wi-Fi.
    throw new RpcError({});
  }
}

/** @type {<Method extends keyof StreamedAnswers>(method: Method, request: object, options: CallOptions) => AsyncGenerator<StreamedAnswers[Method]>} */
export async function* stream(method, request, options) {
  const json = new TextEncoder().encode(serialize(request));
  const envelope = joined(new Uint8Array(HEADER_BYTES), json);
  new DataView(envelope.buffer).setUint32(1, json.length);

  let bytes = new Uint8Array();
  for await (const chunk of post(method, "application/connect+json", envelope, options)) {
    bytes = joined(bytes, chunk);
    while (bytes.length >= HEADER_BYTES) {
      const end = HEADER_BYTES + new DataView(bytes.buffer, bytes.byteOffset).getUint32(1);
      if (bytes.length < end) break;
      const message = parse(new TextDecoder().decode(bytes.subarray(HEADER_BYTES, end)));
      if (bytes[0] & END_OF_STREAM) {
        if (message.error) throw new RpcError(message.error);
        return;
      }
      bytes = bytes.subarray(end);
      yield message;
    }
  }
  throw new RpcError({});
}

/** @type {(head: Uint8Array, tail: Uint8Array) => Uint8Array<ArrayBuffer>} */
function joined(head, tail) {
  const both = new Uint8Array(head.length + tail.length);
  both.set(head);
  both.set(tail, head.length);
  return both;
}
