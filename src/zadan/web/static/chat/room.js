// The open room: its state, and its events for whichever part of the page wants them.
// Besides the server's events there are "Opened", for a move to another room, and "Status".

import { get, request, roomPath } from "../parts/api.js";

const RECONNECT_MILLISECONDS = 1000;

export const room = { name: null, view: null, busy: false, elsewhere: false, offline: false, typing: null };

const listeners = {};
let source, lastId, timer;

export function on(types, listener) {
  for (const type of types.split(" ")) (listeners[type] ??= []).push(listener);
}

export function emit(event) {
  for (const listener of listeners[event.type] ?? []) listener(event);
}

export function setStatus(changes) {
  Object.assign(room, changes);
  emit({ type: "Status" });
}

export const call = (method, path, body) => request(method, roomPath(room.name) + path, body);
export const read = (path, query) => get(roomPath(room.name) + path, query);
export const isHost = () => room.view.people[0].id === room.view.user.id;
export const memberWith = (id) => room.view.characters.find((each) => each.id === id);

/** Starts a round, and shows at once that one is coming. */
export async function play(path, body) {
  setStatus({ busy: true });
  try {
    await call("POST", path, body);
  } catch (error) {
    setStatus({ busy: false });
    throw error;
  }
}

export function openRoom(name) {
  if (name === room.name) return;
  lastId = "";
  Object.assign(room, { name, view: null, busy: false, elsewhere: false, offline: false, typing: null });
  emit({ type: "Opened" });
  connect();
}

/** Asks for the room as it is now, which comes as a Resync. */
export function resync() {
  lastId = "";
  connect();
}

function connect() {
  source?.close();
  clearTimeout(timer);
  // A browser allows few connections to one server, so a hidden tab gives its own up.
  if (room.name === null || (document.hidden && lastId)) return;
  source = new EventSource(`${roomPath(room.name)}/events?display=true&after=${lastId}`);
  source.onopen = () => setStatus({ offline: false });
  source.onerror = recover;
  source.onmessage = ({ data, lastEventId }) => {
    lastId = lastEventId || lastId;
    emit(JSON.parse(data));
    if (document.hidden && lastEventId) source.close();
  };
}

async function recover() {
  const failed = source;
  failed.close();
  const error = await read("").then(() => null, (error) => error);
  if (failed !== source || room.name === null) return;
  if ([400, 404].includes(error?.status)) return emit({ type: "RoomRemoved" });
  setStatus({ offline: Boolean(error) });
  timer = setTimeout(connect, RECONNECT_MILLISECONDS);
}

document.addEventListener("visibilitychange", connect);

on("Resync", ({ room: view, busy, elsewhere, reply }) => setStatus({ view, busy, elsewhere, typing: reply?.author }));
on("MessageAdded", ({ message }) => message.backlog || setStatus({ busy: true }));
on("MessageStarted", ({ message }) => setStatus({ busy: true, typing: message.author }));
on("MessageFinished", () => setStatus({ typing: null }));
on("RoundFinished", () => setStatus({ busy: false, typing: null }));
