// Getting a line to the server exactly once.

import { goTo } from "../parts/address.js";
import { request, roomPath } from "../parts/api.js";
import { $, fill, h } from "../parts/dom.js";
import { t } from "../parts/strings.js";
import { commandHelp, isKnownCommand } from "./completion.js";
import { notify } from "./notices.js";
import { on, room } from "./room.js";

const WAITS_IN_MILLISECONDS = [500, 2000];

const pending = $("#pending");
let unconfirmed = null; // A line that failed. It may have been stored, so a second try keeps its key.

/** Throws if the line should go back to the person. */
export async function deliver({ text, to, pictures }) {
  if (/^[/／](help)?$/i.test(text.trim()) && !pictures.length) return $("#notices").append(commandHelp());
  const body = { text, pictures: pictures.map(({ name, url }) => ({ name, data: url.slice(url.indexOf(",") + 1) })) };
  const line = JSON.stringify([room.name, to, body]);
  const key = unconfirmed?.line === line ? unconfirmed.key : crypto.getRandomValues(new Uint32Array(4)).join("-");
  const post = (path, more) => request.bind(null, "POST", roomPath(room.name) + path, { ...body, ...more }, { "Idempotency-Key": key });
  // During a whisper, a line that only looks like a command must not be said aloud.
  const isCommand = to ? isKnownCommand(text) : /^\s*[/／]/.test(text);
  unconfirmed = null;
  try {
    await (isCommand ? runCommand(post("/commands")) : say(text, post("/messages", { to: to || null })));
  } catch (error) {
    unconfirmed = { line, key };
    throw error;
  }
}

async function say(text, post) {
  const bubble = h("p.bubble", { title: t("sending") }, text || "…");
  pending.append(bubble);
  try {
    for (const wait of WAITS_IN_MILLISECONDS) {
      try {
        return await post();
      } catch (error) {
        if (error.status) throw error;
        await new Promise((resolve) => setTimeout(resolve, wait));
      }
    }
    return await post();
  } finally {
    bubble.remove();
  }
}

async function runCommand(post) {
  const origin = room.name;
  try {
    const outcome = await post();
    if (room.name !== origin) return;
    if (outcome.room) goTo(outcome.room);
    else if (outcome.text) notify(outcome.text, "output");
  } catch (error) {
    if (error.status !== 502) throw error; // A model's failure comes as an event, and the line is stored.
  }
}

on("MessageAdded", ({ message }) => [...pending.children].find((each) => each.textContent === message.text)?.remove());
on("Opened", () => fill(pending));
