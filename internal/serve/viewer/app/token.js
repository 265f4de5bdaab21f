// Keeps the server's token for this tab, and asks for it when the server does.
import { byId, dialog, field, setText } from './dom.js';

export const token = () => sessionStorage.getItem('token') ?? '';

/** Moves a token out of the address, so that a shared link does not carry it. */
export function takeTokenFromAddress() {
  const offered = new URLSearchParams(location.search).get('token');
  if (offered === null) return;
  sessionStorage.setItem('token', offered);
  history.replaceState(null, '', location.pathname + location.hash);
}

/** @param {string} refused The token that the server did not take. */
export function askForToken(refused) {
  if (dialog('login').open || refused !== token()) return;
  setText('token-prompt', refused ? 'That token is wrong. Try again.' : 'This server needs its token.');
  byId('login').onsubmit = () => sessionStorage.setItem('token', field('token').value);
  dialog('login').showModal();
}
