// Saying sentences one after another, each in the server's voice for it or else in the browser's.

import { notify } from "../chat/notices.js";
import { call } from "../chat/room.js";
import { $ } from "../parts/dom.js";
import { sayInBrowser } from "./browser.js";

let audio = null;
let queue = []; // The first is being said.
let speaking = new AbortController();

/** Browsers let sound begin only from a click or a key. */
export function wake() {
  audio ??= new AudioContext();
  audio.resume();
}

export function say(utterance) {
  queue.push({ utterance });
  if (queue.length === 1) sayAll(speaking.signal);
  else if (queue.length === 2) prepare(queue[1]);
}

export function hush() {
  speaking.abort();
  speaking = new AbortController();
  queue = [];
  $("#hush").hidden = true;
}

async function sayAll(signal) {
  $("#hush").hidden = false;
  try {
    while (queue.length) {
      queue.slice(0, 2).forEach(prepare); // Only one ahead, since the rest may never be wanted.
      const [{ utterance, sound }] = queue;
      await (sound ? play(await sound, signal) : sayInBrowser(utterance, signal));
      signal.throwIfAborted();
      queue.shift();
    }
  } catch (error) {
    if (signal.aborted) return;
    notify(error.message, "error");
  }
  hush();
}

function prepare(entry) {
  if (!entry.utterance.voice) return;
  entry.sound ??= call("POST", "/speech", entry.utterance);
  entry.sound.catch(() => {}); // It is reported when its turn comes.
}

async function play(wav, signal) {
  wake();
  const node = new AudioBufferSourceNode(audio, { buffer: await audio.decodeAudioData(wav) });
  signal.throwIfAborted();
  signal.onabort = () => node.stop();
  node.connect(audio.destination);
  node.start();
  await new Promise((resolve) => (node.onended = resolve));
}
