// The message at the foot of the screen, and the button that takes back the last change.

import { byId } from "./dom.js";

const SHOWN_MS = { good: 6000, doubt: 10000, bad: 12000 };

let timer;
let undo = null;

export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}`.replace(/\.?$/, ".");

export function showMessage(text, tone) {
  Object.assign(byId("message"), { textContent: text, hidden: false }).dataset.tone = tone;
  clearTimeout(timer);
  timer = setTimeout(() => (byId("message").hidden = true), SHOWN_MS[tone]);
}

// `action` takes back the last change. With null there is nothing to undo.
export function offerUndo(action) {
  undo = action;
  byId("undo").disabled = !action;
}

byId("undo").addEventListener("click", () => {
  const action = undo;
  offerUndo(null);
  action();
});
