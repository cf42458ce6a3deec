// The browser's own voices. One that sends the text to its maker is used only once the person agrees.

import { ask } from "../parts/dialogs.js";
import { language as ownLanguage, t } from "../parts/strings.js";

const LOADING_MILLISECONDS = 1500;
const PITCHES = [1, 0.8, 1.2, 0.9, 1.1]; // Tell characters apart when there are too few voices.

const asked = new Set(); // Languages for which online voices have been offered since the page was loaded.

export async function sayInBrowser({ text, language, seat, wanted }, signal) {
  const voices = await voicesFor(language);
  signal.throwIfAborted();
  const named = voices.find((voice) => wanted && voice.name.toLowerCase().includes(wanted.toLowerCase()));
  const line = new SpeechSynthesisUtterance(text);
  line.voice = named ?? voices[seat % voices.length];
  line.lang = line.voice.lang;
  line.pitch = named ? 1 : PITCHES[Math.floor(seat / voices.length) % PITCHES.length];
  signal.onabort = () => speechSynthesis.cancel();
  await new Promise((resolve, reject) => {
    line.onend = resolve;
    line.onerror = () => reject(new Error(t("voice_failed")));
    speechSynthesis.speak(line);
  });
}

async function voicesFor(language) {
  const all = (await installed()).filter((voice) => voice.lang.split(/[-_]/)[0] === language);
  const local = all.filter((voice) => voice.localService);
  if (local.length) return local;
  const name = new Intl.DisplayNames(ownLanguage, { type: "language" }).of(language);
  if (all.length && (await mayGoOnline(name))) return all;
  throw new Error(t("no_voice", { language: name }));
}

async function installed() {
  if (!window.speechSynthesis) return [];
  if (!speechSynthesis.getVoices().length) {
    await new Promise((resolve) => {
      speechSynthesis.onvoiceschanged = resolve;
      setTimeout(resolve, LOADING_MILLISECONDS);
    });
  }
  return speechSynthesis.getVoices();
}

async function mayGoOnline(language) {
  if (!sessionStorage.getItem("online voices") && !asked.has(language)) {
    asked.add(language);
    const answer = await ask(t("online_voices_question", { language }), { yes: t("online_voices") });
    sessionStorage.setItem("online voices", answer);
  }
  return Boolean(sessionStorage.getItem("online voices"));
}
