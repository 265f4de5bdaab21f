// Talks to the server that served the page, and to nothing else. Paths start from /viewer/.
import { askForToken, token } from './token.js';
/** @import {Finding, Vec, World} from './types.js' */

const retryMilliseconds = 1000;

/**
 * The token is a parameter since a header cannot hold every text, and an event stream can send none.
 * @type {(path: string, parameters?: Record<string, string>) => string}
 */
function address(path, parameters = {}) {
  const search = new URLSearchParams(parameters);
  if (token()) search.set('token', token());
  return `${path}?${search}`;
}

/**
 * Rejects with the server's reason.
 * @type {(path: string, parameters?: Record<string, string>, init?: RequestInit) => Promise<Response>}
 */
export async function request(path, parameters, init) {
  const offered = token();
  const response = await fetch(address(path, parameters), init);
  if (response.status === 401) askForToken(offered);
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/** @type {(path: string, parameters: Record<string, string>) => Promise<any>} */
export async function getJSON(path, parameters) {
  return (await request(path, parameters)).json();
}

/** @type {(body: object) => Promise<any>} */
export async function query(body) {
  return (await request('../v1/query', {}, { method: 'POST', body: JSON.stringify(body) })).json();
}

/**
 * Yields each line of an answer that is a stream of JSON.
 * @param {string} path
 * @param {Record<string, string>} parameters
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<any>}
 */
export async function* getLines(path, parameters, signal) {
  const { body } = await request(path, parameters, { signal });
  const reader = /** @type {ReadableStream} */ (body).pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (unfinished + part.value).split('\n');
    unfinished = lines.pop() ?? '';
    for (const line of lines) yield JSON.parse(line);
  }
}

/**
 * Asks about a point, or about the way between two, in the level's frame. It needs the sources.
 * @type {(world: World, at: Vec, to?: Vec) => Promise<Finding | undefined>}
 */
export async function explain({ sources, agent }, at, to) {
  if (!sources) return undefined;
  return getJSON('explain', { agent, at: String(at), ...(to && { to: String(to) }) });
}

/**
 * Listens for good. It does its own reconnecting, since a browser gives up on a stream that was refused.
 * A hidden tab hangs up: all tabs share six connections, so forgotten ones would starve the one in use.
 * @param {(connected: boolean) => void} onConnection
 * @param {(event: any) => void} onEvent
 */
export function listen(onConnection, onEvent) {
  /** @type {EventSource | undefined} */
  let events;
  let retry = 0;

  function connect() {
    clearTimeout(retry);
    events?.close();
    if (document.hidden) return;
    events = new EventSource(address('../v1/events'));
    events.onopen = () => onConnection(true);
    events.onmessage = (message) => onEvent(JSON.parse(message.data));
    events.onerror = () => {
      // A stream does not tell why it was refused. A request does, and asks for the token if that is why.
      if (events?.readyState === EventSource.CLOSED) request('../v1/status').catch(() => {});
      events?.close();
      onConnection(false);
      retry = setTimeout(connect, retryMilliseconds);
    };
  }

  document.addEventListener('visibilitychange', connect);
  connect();
}
