// The ways into language practice. Its own scripts and styles are loaded only once one is taken.

import { on, read, room } from "../chat/room.js";
import { $, h } from "../parts/dom.js";

let styles, latest;

export async function load(module) {
  styles ??= new Promise((resolve) => {
    document.head.append(h("link", { rel: "stylesheet", href: "/static/styles/practice.css", onload: resolve, onerror: resolve }));
  });
  return (await Promise.all([import(`../practice/${module}.js`), styles]))[0];
}

on("Resync LineCorrected", async () => {
  const [name, asked] = [room.name, (latest = read("/practice").catch(() => null))];
  const { practice, corrections } = (await asked) ?? {};
  if (!corrections || !(practice || styles)) return; // A failure here is the stream's too, and it reports it.
  const { showPractice } = await load("room");
  if (asked === latest && name === room.name) showPractice(practice, corrections);
});

$("#open-practice").onclick = async () => (await load("choosing")).changePractice();
for (const each of document.querySelectorAll("[data-practise]")) {
  each.onclick = async () => (await load("choosing")).startPractice(each.dataset.practise, $("#new-level").value);
}
