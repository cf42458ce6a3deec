// The interface's words, from strings.toml, and dates and numbers in the same language.

const strings = JSON.parse(document.body.dataset.strings);
export const language = document.documentElement.lang;

export function t(key, values = {}, fallback = key) {
  return (strings[key] || fallback).replace(/\{(\w+)\}/g, (gap, name) => values[name] ?? gap);
}

const formatter = (options) => {
  let format; // Making one is slow, and would hold up the page's first request.
  return (at) => (format ??= new Intl.DateTimeFormat(language, options)).format(new Date(at));
};
export const timeOf = formatter({ timeStyle: "short" });
export const dayOf = formatter({ dateStyle: "full" });
const dateOf = formatter({ month: "short", day: "numeric" });

export const whenOf = (at) => (dayOf(at) === dayOf(Date.now()) ? timeOf(at) : dateOf(at));
export const count = (number) => number.toLocaleString(language);
export const namesOf = (members) => members.map((each) => each.name).join(t("comma"));

/** For a glimpse of a line, without its bold and code. Single stars stay: they set *a gesture* apart. */
export const plain = (text) => text.replace(/(\*{2,3}|`)([^\s*`][^*`]{0,300})\1/g, "$2");

/** Japanese and Korean text gets its own fonts and line breaks, whatever the interface's language. */
export function languageOf(text) {
  const start = text.slice(0, 400);
  return /[가-힣]/.test(start) ? "ko" : /[ぁ-ヿ]/.test(start) ? "ja" : null;
}
