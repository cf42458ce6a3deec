// Reading new replies aloud as they are written, and old ones on request.

import { on, read, room } from "../chat/room.js";
import { roomPath } from "../parts/api.js";
import { $ } from "../parts/dom.js";
import { isComposing } from "../parts/keys.js";
import { hush, say, wake } from "./player.js";

const toggle = $("#read-aloud");
let isOn = localStorage.getItem("read aloud") === "true";
let isRoundSilenced = false;
let source = null;

export async function listenTo(id) {
  wake();
  const utterances = await read(`/messages/${id}/utterances`);
  quieten();
  utterances.forEach(say);
}

/** Stops the speech, and skips what is still to come of this round. */
export function quieten() {
  hush();
  isRoundSilenced = room.busy;
  follow();
}

function follow() {
  toggle.setAttribute("aria-pressed", isOn);
  // A hidden tab finishes its round, and then leaves the talking to the one in view.
  if (isOn && room.view && !isRoundSilenced && (room.busy || !document.hidden)) {
    source ??= new EventSource(`${roomPath(room.name)}/utterances`);
    source.onmessage = ({ data }) => (data === "null" ? hush() : say(JSON.parse(data)));
  } else {
    source?.close();
    source = null;
  }
}

export function toggleReading() {
  isOn = !isOn;
  localStorage.setItem("read aloud", isOn);
  if (isOn) wake();
  quieten();
}

$("#hush").onclick = () => {
  quieten();
  $("#line").focus();
};
$("#stop").addEventListener("click", quieten);
addEventListener("keydown", (event) => event.key === "Escape" && !isComposing(event) && quieten());
for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => isOn && wake());
document.addEventListener("visibilitychange", follow);

on("Opened", quieten);
on("Status", () => {
  isRoundSilenced &&= room.busy;
  follow();
});
follow();
