// The list of messages. The server's events are its only source, so every tab shows the same order.

import { $, fill, h } from "../parts/dom.js";
import { dayOf } from "../parts/strings.js";
import { grow, render } from "./message.js";
import { on, read, room } from "./room.js";
import { keepingPlace } from "./scrolling.js";
import { toolCall } from "./tools.js";

const PAGE_LENGTH = 50;
const LONGEST_PAGE = 1000;

const list = $("#messages");
const older = $("#older");
let rows = []; // Each has a message, its node, and a signature of all that the node shows.
let writing = null; // The id of the reply in progress.
let resyncs = 0;
let isLoading = false;
let sought = null; // A message to go to, once the room is there.

const messages = () => rows.map((row) => row.message);
const rowWith = (id) => rows.findLast((row) => row.message.id === id);

/** Shows these messages. Unchanged nodes stay, with their selection, open folds and unsaved edits. */
function show(wanted, hasOlder = !older.hidden) {
  const known = new Map(rows.map((row) => [row.message.id, row]));
  const cast = JSON.stringify(room.view.characters.map((each) => [each.name, each.color, each.emoji, each.picture]));
  const next = wanted.map((message) => {
    const old = known.get(message.id);
    if (old?.message === message && old.cast === cast) return old;
    const signature = JSON.stringify([message, message.id === writing, cast]);
    const isSame = old?.signature === signature && message.id !== writing;
    return { message, cast, signature, node: isSame ? old.node : render(message, message.id === writing) };
  });
  keepingPlace(() => {
    place(next.map((row) => row.node));
    rows = next;
    rows.forEach(markDay);
    older.hidden = !hasOlder;
    $("#opening").hidden = hasOlder;
  });
}

function place(nodes) {
  const wanted = new Set(nodes);
  for (const { node } of rows) if (!wanted.has(node)) node.remove();
  let following = list.firstElementChild;
  for (const node of nodes) {
    if (node === following) following = node.nextElementSibling;
    else list.insertBefore(node, following);
  }
}

function markDay(row, index) {
  row.day ??= dayOf(row.message.at);
  const mark = $(".day", row.node);
  if (row.day === rows[index - 1]?.day) mark?.remove();
  else if (!mark) row.node.prepend(h("p.day", null, row.day));
}

function put(message) {
  const isNew = !rowWith(message.id);
  show(isNew ? [...messages(), message] : messages().map((each) => (each.id === message.id ? message : each)));
}

/** Reads what comes before the message `before`, in place of whatever is shown there. */
async function loadBefore(before, limit) {
  const asked = resyncs;
  const page = await read("/messages", { before, limit, display: true });
  if (asked === resyncs) show([...page.messages, ...messages().filter(({ id }) => id >= before)], page.more);
}

async function loadOlder() {
  if (isLoading || older.hidden) return;
  isLoading = true;
  await loadBefore(rows[0].message.id, PAGE_LENGTH).finally(() => (isLoading = false));
  nearTheTop.unobserve(older); // Observing afresh asks again, in case it is still in view.
  nearTheTop.observe(older);
}

const nearTheTop = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && loadOlder(), {
  root: $("#scroller"),
  rootMargin: "400px",
});
nearTheTop.observe(older);
older.onclick = loadOlder;

/** Goes to a message, reading back as far as it takes. Ids grow along a branch. */
export async function reveal(id) {
  sought = room.view ? null : id;
  for (const name = room.name; name === room.name && !older.hidden && rows[0].message.id > id; ) {
    await loadBefore(rows[0].message.id, Math.min(rows[0].message.id - id + PAGE_LENGTH, LONGEST_PAGE));
  }
  const node = rowWith(id)?.node;
  node?.scrollIntoView({ block: "center" });
  node?.focus({ preventScroll: true });
  node?.classList.add("found");
}

function showCall(messageId, call) {
  const tools = rowWith(messageId) && $(".tools", rowWith(messageId).node);
  const running = [...(tools?.children ?? [])].find((node) => node.dataset.call === (call.id ?? call.call_id));
  if (running) running.replaceWith(toolCall(call));
  else tools?.append(toolCall(call));
}

on("Opened", () => {
  [rows, writing, sought] = [[], null, null];
  older.hidden = $("#opening").hidden = true;
  resyncs++;
  fill(list);
});

on("Resync", ({ messages: newest, more, reply, calls }) => {
  resyncs++;
  writing = reply?.id ?? null;
  // What the reader has scrolled back to stays in view, and is then checked against the server.
  const kept = more ? messages().filter(({ id }) => id < newest[0].id) : [];
  show([...kept, ...newest, ...(reply ? [reply] : [])], more);
  for (const call of calls) showCall(call.message_id, call);
  if (kept.length) loadBefore(newest[0].id, Math.min(kept.length, LONGEST_PAGE));
  if (sought) reveal(sought);
});

on("MessageAdded", ({ message }) => put(message));

on("MessageStarted", ({ message }) => {
  writing = message.id;
  put(message);
});

on("TextDelta", ({ message_id, text, html }) => rowWith(message_id) && grow(rowWith(message_id).node, text, html));

on("TextReplaced", ({ message_id, text }) => {
  const node = rowWith(message_id)?.node;
  if (!node) return;
  grow(node, "", "");
  grow(node, text);
});

on("ToolStarted", (event) => showCall(event.message_id, event));
on("ToolFinished", ({ message_id, use }) => showCall(message_id, use));

on("MessageFinished", ({ message }) => {
  writing = null;
  if (!message.text && !message.tools.length) return show(messages().filter(({ id }) => id !== message.id));
  put(message);
  $("#announcer").append(h("p", null, `${message.author}: ${$(".text", rowWith(message.id).node).textContent}`));
});

on("Opened MessageAdded", () => fill($("#announcer")));
