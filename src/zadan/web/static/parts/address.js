// The screens' addresses: #/new, #/rooms, #/words, #/progress, #/room/NAME and #/room/NAME/MESSAGE.

export const linkTo = (name) => `#/room/${encodeURIComponent(name)}`;

export function goTo(name) {
  location.hash = linkTo(name);
}

export function readAddress() {
  const [, screen, name, message] = location.hash.split("/");
  try {
    return { screen, name: screen === "room" && name ? decodeURIComponent(name) : null, message: Number(message) };
  } catch {
    return { name: null };
  }
}
