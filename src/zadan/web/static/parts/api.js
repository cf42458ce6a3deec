// Talking to the server.

import { t } from "./strings.js";

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone ?? "";

/** Browsers would drop "." and ".." from a path, and names ignore outer spaces. */
export const segment = (name) => encodeURIComponent(/^\.\.?$/.test(name) ? `${name} ` : name);
export const roomPath = (name) => `/api/rooms/${segment(name)}`;

/** Throws an Error that has the server's own words and a `status`, which is 0 if there was no answer. */
export async function request(method, path, body, headers = {}) {
  const isFile = body instanceof Blob;
  const type = isFile ? "application/octet-stream" : "application/json";
  let response, text;
  try {
    response = await fetch(path, {
      method,
      body: isFile ? body : JSON.stringify(body),
      headers: { "Content-Type": type, "Time-Zone": zone, ...headers },
    });
    if (response.headers.get("Content-Type") === "audio/wav") return await response.arrayBuffer();
    text = await response.text();
  } catch {
    throw Object.assign(new Error(t("unreachable")), { status: 0 });
  }
  const result = response.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : null;
  if (response.ok) return result;
  if (response.status === 401) location.reload();
  throw Object.assign(new Error(result?.error.message ?? t("unreachable")), { status: response.status });
}

export const get = (path, query) => request("GET", query ? `${path}?${new URLSearchParams(query)}` : path);

export function dataUrl(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
