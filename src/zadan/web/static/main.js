// Shows the screen that the address names. Each module wires up its own part of the page.

import { on, openRoom } from "./chat/room.js";
import { loadCommands } from "./chat/completion.js"; // Before the composer, so that it sees keys first.
import "./chat/composer.js";
import "./chat/heading.js";
import { reveal } from "./chat/transcript.js";
import { linkTo, readAddress } from "./parts/address.js";
import { toast } from "./parts/dialogs.js";
import { $ } from "./parts/dom.js";
import { t } from "./parts/strings.js";
import "./screens/files.js";
import { showGallery } from "./screens/gallery.js";
import { load } from "./screens/practice.js";
import "./screens/preferences.js";
import { showRooms } from "./screens/sidebar.js";

async function route() {
  const { screen, name, message } = readAddress();
  const isStudy = screen === "words" || screen === "progress";
  if (name === null && !isStudy && screen !== "new" && screen !== "rooms") return start();
  $("#app").dataset.screen = screen;
  $("#chat").hidden = name === null;
  $("#gallery").hidden = name !== null || isStudy;
  $("#study").hidden = !isStudy;
  openRoom(name);
  if (isStudy) return (await load("study")).showStudy(screen);
  if (name === null) return showGallery(screen);
  // On a phone, focusing the field would cover the chat with the keyboard.
  $(matchMedia("(pointer: fine)").matches ? "#line" : "#room-name").focus();
  if (message) reveal(message);
}

async function start() {
  const [latest] = await showRooms();
  location.replace(latest ? linkTo(latest.name) : "#/new");
}

on("RoomRemoved", () => {
  openRoom(null);
  toast(t("room_gone"));
  location.replace("#/rooms");
});

addEventListener("hashchange", route);
route();
if (location.hash) showRooms();
loadCommands();
