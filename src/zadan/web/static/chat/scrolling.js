// The view follows new lines only while the reader is at the end.

import { $ } from "../parts/dom.js";
import { on, resync } from "./room.js";

const NEAR_PIXELS = 6;

const scroller = $("#scroller");
const newer = $("#newer"); // Shown while the list stops short of the newest message.
let isFollowing = true;
let lastTop = 0;

export function toEnd() {
  if (!newer.hidden) return resync();
  isFollowing = true;
  scroller.scrollTop = scroller.scrollHeight;
  lastTop = scroller.scrollTop;
  $("#to-end").hidden = true;
}

/** Runs `change`, and keeps the message that the reader is looking at where it is. */
export function keepingPlace(change) {
  notePosition();
  const edge = scroller.getBoundingClientRect().top;
  const isInView = (node) => node.getBoundingClientRect().bottom > edge;
  const anchor = isFollowing ? null : [...scroller.querySelectorAll(".message")].find(isInView);
  const topOf = (node) => $(".bubble", node).getBoundingClientRect().top;
  const before = anchor && topOf(anchor);
  change();
  const same = anchor && document.getElementById(anchor.id);
  if (same) scroller.scrollTop += topOf(same) - before;
  isFollowing &&= newer.hidden;
  if (isFollowing) toEnd();
}

function notePosition() {
  const top = scroller.scrollTop;
  // Growth alone also moves the end away, so only a move upwards counts as leaving it.
  if (scroller.scrollHeight - top - scroller.clientHeight < NEAR_PIXELS) isFollowing = newer.hidden;
  else if (top < lastTop) isFollowing = false;
  lastTop = top;
  $("#to-end").hidden = isFollowing;
}

const growth = new ResizeObserver(() => {
  notePosition();
  if (isFollowing) toEnd();
});
growth.observe(scroller);
growth.observe($("#column"));
scroller.addEventListener("scroll", notePosition);
$("#to-end").onclick = toEnd;
on("Opened", () => {
  newer.hidden = true;
  toEnd();
});
