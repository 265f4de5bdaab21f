// Starts the viewer and keeps it in step with the server.
// An event only says "look again": the versions in the world decide what is fetched.
import { getJSON, listen } from './api.js';
import { App } from './app.js';
import { noteBuild, noteEarlierBuild, noteFailure } from './builds.js';
import { Camera } from './camera.js';
import { messageOf } from './format.js';
import { showNotice, showStatus } from './overlay.js';
import { hasFailed, showProblems } from './problems.js';
import { Settings } from './settings.js';
import { takeTokenFromAddress } from './token.js';
/** @import {Problem, World} from './types.js' */

const retryMilliseconds = 2000;
const mostWarnings = 20;

const camera = new Camera();
const settings = new Settings(camera);
/** @type {App | undefined} */
let app;
/** @type {Problem[]} Those that came as events since the last build. */
let warnings = [];
let connected = false;
let refreshing = false;
let outdated = false;

/** Fetches the world, one request at a time, until no event has come meanwhile. */
async function refresh() {
  outdated = true;
  if (refreshing) return;
  refreshing = true;
  try {
    while (outdated && connected) {
      outdated = false;
      show(await getJSON('world', { agent: settings.agent }));
    }
  } catch (error) {
    showNotice(messageOf(error));
    setTimeout(refresh, retryMilliseconds);
  }
  refreshing = false;
}

/** @param {World} world */
function show(world) {
  if (connected) showStatus(hasFailed(world) ? 'failed' : 'live');
  showProblems([...world.problems, ...warnings], (at, agent) => app?.goTo(at, agent));
  if (world.report) noteEarlierBuild(world.report);
  app ??= new App(camera, settings, world, refresh);
  app.setWorld(world);
}

/** @param {boolean} isOpen */
function onConnection(isOpen) {
  const wasOpen = connected;
  connected = isOpen;
  if (connected) {
    refresh();
    return;
  }
  if (wasOpen) app?.changed(); // the next frame has the notice
  showStatus('lost');
}

/** @param {any} event One of those in docs/reference/queries.md. */
function onEvent(event) {
  if (event.event === 'built') {
    warnings = [];
    noteBuild(event);
  } else if (event.event === 'error') {
    noteFailure(event.errors.length);
  } else if (event.event === 'warning') {
    warnings = [...warnings, { ...event, kind: 'warning' }].slice(-mostWarnings);
  }
  refresh();
}

takeTokenFromAddress();
settings.read();
showNotice('Loading…');
listen(onConnection, onEvent);
