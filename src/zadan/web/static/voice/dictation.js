// Speaking into the composer. The words wait there to be fixed, and are never sent by themselves.

import { clearNotices, notify } from "../chat/notices.js";
import { call, on, read, room } from "../chat/room.js";
import { toast } from "../parts/dialogs.js";
import { $ } from "../parts/dom.js";
import { t } from "../parts/strings.js";
import { quieten } from "./listening.js";

const FAINTEST = 0.002; // Of full scale. A service would invent words for a microphone that is off.

const control = $("#dictate");
const field = $("#line");
let recorder = null;
let attempt = null; // Aborted if the person gives up, or leaves the room.

function show(state) {
  control.dataset.state = state;
  control.setAttribute("aria-pressed", state === "recording");
  $("#dictation-status").textContent = state && t(`dictation_${state}`);
}

async function dictate(signal) {
  const { max_seconds } = await read("/dictation");
  const microphone = await openMicrophone();
  const recording = await record(microphone, max_seconds, signal).finally(() => {
    for (const track of microphone.getTracks()) track.stop();
  });
  signal.throwIfAborted();
  show("writing");
  if (await isSilent(recording)) throw new Error(t("no_speech"));
  const name = room.name;
  const { text } = await call("POST", "/dictation", recording);
  if (name !== room.name) toast(text);
  else if (!signal.aborted) insert(text);
}

async function openMicrophone() {
  if (!navigator.mediaDevices) throw new Error(t("microphone_needs_https"));
  return navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => {
    throw new Error(t("no_microphone"));
  });
}

async function record(microphone, seconds, signal) {
  signal.throwIfAborted();
  quieten();
  recorder = new MediaRecorder(microphone);
  const limit = setTimeout(() => recorder.stop(), (seconds - 2) * 1000);
  signal.onabort = () => recorder?.stop();
  recorder.start();
  show("recording");
  const { data } = await new Promise((resolve) => (recorder.ondataavailable = resolve));
  clearTimeout(limit);
  recorder = null;
  return data;
}

async function isSilent(recording) {
  const decoding = new OfflineAudioContext(1, 1, 16000).decodeAudioData(await recording.arrayBuffer());
  const sound = await decoding.catch(() => null); // The server says what is wrong with it.
  return sound?.getChannelData(0).every((sample) => Math.abs(sample) < FAINTEST);
}

function insert(text) {
  const needsSpace = /[^\s、-ヿ一-鿿！？]$/.test(field.value.slice(0, field.selectionStart));
  field.setRangeText(needsSpace ? ` ${text}` : text, field.selectionStart, field.selectionEnd, "end");
  field.dispatchEvent(new Event("input"));
  field.focus();
}

export async function toggleDictation() {
  if (attempt) return recorder?.stop();
  const { signal } = (attempt = new AbortController());
  clearNotices();
  try {
    await dictate(signal);
  } catch (error) {
    if (!signal.aborted) notify(error.message, "error");
  } finally {
    attempt = null;
    show("");
  }
}

addEventListener("keydown", ({ key }) => key === "Escape" && recorder && attempt.abort());
on("Opened", () => attempt?.abort());
