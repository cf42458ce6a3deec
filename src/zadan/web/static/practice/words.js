// Picking a word out of a message, with a click or by selecting it.

import { $ } from "../parts/dom.js";
import { rangeIn, textOf } from "./text.js";
import { showWord } from "./tray.js";

const LONGEST_WORD = 100;
const SETTLE_MILLISECONDS = 300;

const textAround = (node) => (node.closest ? node : node.parentElement)?.closest(".message:not([aria-busy]) .text");

function wordAt(element, { clientX: x, clientY: y }, language) {
  const isHit = ({ left, right, top, bottom }) => left <= x && x <= right && top <= y && y <= bottom;
  for (const { segment, index, isWordLike } of new Intl.Segmenter(language, { granularity: "word" }).segment(textOf(element))) {
    const range = isWordLike && rangeIn(element, index, index + segment.length);
    if (range && [...range.getClientRects()].some(isHit)) return range;
  }
}

function pick(range, practice) {
  const [element, word] = [textAround(range.commonAncestorContainer), textOf(range.cloneContents()).trim()];
  if (!element || !word || word.length > LONGEST_WORD) return;
  showWord(practice, word, Number(element.closest(".message").id.replace("message-", "")));
  CSS.highlights?.set("word", new Highlight(range.cloneRange()));
}

/** `current` gives what the room practises, if anything. */
export function watchWords(current) {
  let timer;
  $("#messages").addEventListener("click", (event) => {
    const element = current() && getSelection().isCollapsed && !event.target.closest("a") && textAround(event.target);
    const range = element && wordAt(element, event, current().language);
    if (range) pick(range, current());
  });
  document.addEventListener("selectionchange", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (current() && !getSelection().isCollapsed) pick(getSelection().getRangeAt(0), current());
    }, SETTLE_MILLISECONDS);
  });
}
