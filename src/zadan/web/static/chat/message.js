// One message as an element.

import { $, h, icon } from "../parts/dom.js";
import { avatar, tinted } from "../parts/faces.js";
import { languageOf, namesOf, t, timeOf } from "../parts/strings.js";
import { actions, alternatives } from "./actions.js";
import { memberWith, room } from "./room.js";
import { sources, toolCall } from "./tools.js";

// Laying a reply out takes time in proportion to its length. So does the wait between two drawings of it,
// which keeps the total linear: a frame for a long chat line, and two seconds for 20,000 words.
const CHARACTERS_PER_MILLISECOND = 50;

const arrivals = new WeakMap(); // By the element of a reply in progress: what has come, but isn't drawn yet.

export function render(message, isWriting) {
  const isMine = message.author_id === room.view.user.id;
  const face = memberWith(message.author_id) ?? { name: message.author };
  const text = h("div.text", { lang: languageOf(message.text), dir: "auto" });
  setHtml(text, message.display.html, isWriting ? message.text : "");
  const node = h(
    "article.message",
    { id: `message-${message.id}`, tabindex: -1, "aria-busy": isWriting && "true" },
    !isMine && avatar(face),
    h(
      "div.body",
      null,
      h("header", null, h("b.author", null, message.author), whisperMark(message), time(message)),
      h("div.tools", null, message.tools.map(toolCall)),
      h("div.bubble", null, message.pictures.map(picture), text),
      sources(message.tools),
      !isWriting && h("footer", null, statusMark(message), alternatives(message), actions(message)),
    ),
  );
  node.classList.toggle("mine", isMine);
  node.classList.toggle("whisper", message.whisper);
  return tinted(node, face);
}

/** Adds a piece to a reply in progress. Plain text stands in until the server next renders the whole. */
export function grow(node, piece, html) {
  const text = $(".text", node);
  if (!text.lang && languageOf(piece)) text.lang = languageOf(piece);
  if (!arrivals.has(text)) {
    arrivals.set(text, { tail: "" });
    setTimeout(draw, text.textContent.length / CHARACTERS_PER_MILLISECOND, text);
  }
  if (html === undefined) arrivals.get(text).tail += piece;
  else arrivals.set(text, { html, ending: piece, tail: "" });
}

function draw(text) {
  const { html, ending, tail } = arrivals.get(text);
  arrivals.delete(text);
  if (html !== undefined) setHtml(text, html, ending);
  if (!tail) return;
  const end = endOf(text);
  if (!end.lastElementChild?.matches(".tail")) end.append(h("span.tail"));
  end.lastElementChild.append(tail);
}

/** The page's only use of markup: the server has escaped everything in it that it didn't write itself. */
function setHtml(text, html, ending) {
  text.innerHTML = html;
  for (const block of text.querySelectorAll("pre, table")) block.tabIndex = 0;
  const space = ending.slice(ending.trimEnd().length);
  if (space && !endOf(text).closest("pre")) endOf(text).append(h("span.tail", null, space));
}

function endOf(element) {
  const last = element.lastElementChild;
  return last?.matches("p, ul, ol, li, blockquote, pre, pre > code") ? endOf(last) : element;
}

const time = ({ at }) => h("time", { datetime: at }, timeOf(at));

function picture({ name, url }) {
  return h("a.picture", { href: url, target: "_blank" }, h("img", { src: url, alt: name, loading: "lazy" }));
}

function whisperMark({ whisper, audience, author_id }) {
  if (!whisper) return null;
  const hearers = room.view.characters.filter(({ id }) => id !== author_id && audience?.includes(id));
  const label = hearers.length ? t("whisper_to", { name: namesOf(hearers) }) : t("whispered");
  return h("span.mark", null, icon("lock"), label);
}

const statusMark = ({ status }) => status !== "complete" && h("span.mark.status", null, t(`status_${status}`));
