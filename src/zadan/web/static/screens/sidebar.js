// The list of rooms, and searching it.

import { on, room } from "../chat/room.js";
import { linkTo } from "../parts/address.js";
import { get } from "../parts/api.js";
import { $, button, h, refill } from "../parts/dom.js";
import { huddle } from "../parts/faces.js";
import { languageOf, plain, t, whenOf } from "../parts/strings.js";

const STEP = 100;
const LONGEST_LIST = 1000;
const PAUSE_MILLISECONDS = 200;
const REFRESH_MILLISECONDS = 10_000; // For what other windows do in other rooms.

const search = $("#search");
let limit = STEP;
let latest, timer;

export async function showRooms() {
  const q = search.value.trim();
  const asked = (latest = Promise.all([get("/api/rooms", { q, limit }), q ? get("/api/search", { q }) : []]));
  const [rooms, found] = await asked;
  if (asked !== latest) return rooms;
  refill(
    $("#rooms"),
    rooms.map(roomRow),
    rooms.length === limit && limit < LONGEST_LIST && button(".chip", showMore, t("more_rooms")),
    found.length && [h("h2", null, t("messages")), found.map(foundRow)],
    !rooms.length && !found.length && h("p.hint", null, t(q ? "nothing_found" : "no_rooms")),
  );
  return rooms;
}

function showMore() {
  limit += STEP;
  return showRooms();
}

function lines(name, at, text) {
  const heading = h("span.row", null, h("b", { lang: languageOf(name) }, name), h("time", null, whenOf(at)));
  return h("span.titles", null, heading, h("span.preview", { lang: languageOf(text) }, plain(text)));
}

function roomRow({ name, characters, updated, last }) {
  const link = { href: linkTo(name), "aria-current": name === room.name && "page" };
  return h("a.room", link, huddle(characters), lines(name, updated, last || t("no_messages")));
}

function foundRow({ room: name, message, excerpt }) {
  const href = `${linkTo(name)}/${message.id}`;
  return h("a.room.found", { href }, lines(name, message.at, `${message.author}: ${excerpt}`));
}

function soon() {
  clearTimeout(timer);
  // The chat's own bar says when the server is out of reach.
  timer = setTimeout(() => showRooms().catch(() => {}), PAUSE_MILLISECONDS);
}

search.oninput = soon;
on("Opened Resync MessageAdded RoundFinished", soon);
setInterval(() => document.hidden || search.value || soon(), REFRESH_MILLISECONDS);
