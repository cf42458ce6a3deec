// The list of messages. The server's events are its only source, so every tab shows the same order.

import { $, fill, h } from "../parts/dom.js";
import { dayOf } from "../parts/strings.js";
import { grow, render } from "./message.js";
import { on, read, resync, room } from "./room.js";
import { keepingPlace, toEnd } from "./scrolling.js";
import { toolCall } from "./tools.js";

const PAGE_LENGTH = 50;
const LONGEST_PAGE = 1000;

const list = $("#messages");
const older = $("#older");
const newer = $("#newer");
let rows = []; // Each has a message, its node, and a signature of all that the node shows.
let writing = null; // The id of the reply in progress.
let restarts = 0; // Grows whenever the list starts afresh, which voids a page that is on its way.
let sought = null; // A message to go to, once the room is there.

const messages = () => rows.map((row) => row.message);
const rowWith = (id) => rows.findLast((row) => row.message.id === id);

/** Shows these messages. Unchanged nodes stay, with their selection, open folds and unsaved edits. */
function show(wanted, hasOlder = !older.hidden, hasNewer = !newer.hidden) {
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
    newer.hidden = !hasNewer;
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
  if (isNew && !newer.hidden) return;
  show(isNew ? [...messages(), message] : messages().map((each) => (each.id === message.id ? message : each)));
}

/** Reads what comes before the message `before`, in place of whatever is shown there. */
async function loadBefore(before, limit) {
  const asked = restarts;
  const page = await read("/messages", { before, limit, display: true });
  if (asked === restarts) show([...page.messages, ...messages().filter(({ id }) => id >= before)], page.more);
}

async function loadNewer() {
  const [asked, since] = [restarts, rows.at(-1).message.id];
  const page = await read("/messages", { since, limit: PAGE_LENGTH, display: true });
  if (asked === restarts) showOnward(messages().filter(({ id }) => id < since), page);
}

function showOnward(earlier, page, hasOlder) {
  show([...earlier, ...page.messages], hasOlder, page.more);
  if (!page.more) resync(); // Events were passed over while the end was out of sight.
}

/** Has a button at one end of the list load more, when it is pressed or comes near. */
function loadWhenNear(control, load) {
  let isLoading = false;
  const watcher = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && control.onclick(), {
    root: $("#scroller"),
    rootMargin: "400px",
  });
  control.onclick = async () => {
    if (isLoading || control.hidden) return;
    isLoading = true;
    await load().finally(() => (isLoading = false));
    watcher.unobserve(control); // Observing afresh asks again, in case it is still in view.
    watcher.observe(control);
  };
  watcher.observe(control);
}

loadWhenNear(older, () => loadBefore(rows[0].message.id, PAGE_LENGTH));
loadWhenNear(newer, loadNewer);

/** Shows the messages around one in place of the list, so that any depth takes the same time. */
async function jumpTo(id) {
  const name = room.name;
  const around = [{ before: id }, { since: id }].map((side) => read("/messages", { ...side, display: true }));
  const [earlier, later] = await Promise.all(around);
  if (name !== room.name || !later.messages.length) return;
  restarts++;
  showOnward(earlier.messages, later, earlier.more);
}

export async function reveal(id) {
  sought = room.view ? null : id;
  if (sought) return;
  if (!rowWith(id)) await jumpTo(id);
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
  restarts++;
  fill(list);
});

on("Resync", ({ messages: newest, more, reply, calls }) => {
  restarts++;
  writing = reply?.id ?? null;
  // What the reader has scrolled back to stays in view, and is then checked against the server.
  const wasFarBack = !newer.hidden;
  const kept = more && !wasFarBack ? messages().filter(({ id }) => id < newest[0].id) : [];
  show([...kept, ...newest, ...(reply ? [reply] : [])], more, false);
  if (wasFarBack) toEnd();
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
  const node = rowWith(message.id)?.node;
  if (node) $("#announcer").append(h("p", null, `${message.author}: ${$(".text", node).textContent}`));
});

on("Opened MessageAdded", () => fill($("#announcer")));
