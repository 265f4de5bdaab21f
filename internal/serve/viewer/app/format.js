// Turns values into words.

/** @param {number} x */
export const number = (x) => String(Number(x.toFixed(2)));

/** @param {number[]} p */
export const point = (p) => p.map(number).join(', ');

/** @param {number} seconds */
export function duration(seconds) {
  return seconds < 1 ? `${Number((seconds * 1000).toPrecision(2))} ms` : `${seconds.toFixed(1)} s`;
}

/** @param {{file?: string, line?: number}} source */
export const place = ({ file = '', line }) => (line ? `${file}:${line}` : file);

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/**
 * A message that starts with a quoted name is left alone, since the name's case matters.
 * @param {string} message
 */
export const sentence = (message) => message.charAt(0).toUpperCase() + message.slice(1);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
