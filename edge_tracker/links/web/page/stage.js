// The picture, the boxes on it, and choosing a target there.

import { byId, setText, showRows } from "./dom.js";
import { showMessage } from "./messages.js";
import { extendTrails, setFrameSize } from "./overlay.js";

const MOUSE_SLACK_PX = 4;
const FINGER_SLACK_PX = 9;
const DOUBLE_CLICK_MS = 500;
const LABEL_ROOM = 0.06;

export class Stage {
  picture = null;
  frozen = false;
  // What a press on the picture does. With null, a mouse chooses a target and a finger only scrolls. A mode has a `hint`,
  // and may have `id` (the target to correct), `mark` (takes points, in place of choosing) and `onEnd`.
  mode = null;
  #drag = null;
  #lastClick = null;
  #lastPress = null;
  #onModeChange;
  #element = byId("stage");

  // The picture stays frozen until the promise of `choose(command, picture)` settles.
  constructor(choose, onModeChange) {
    this.#onModeChange = onModeChange;
    this.#element.addEventListener("click", (event) => this.#click(event));
    this.#element.addEventListener("pointerdown", (event) => this.#begin(event));
    this.#element.addEventListener("pointermove", (event) => this.#move(event));
    this.#element.addEventListener("pointerup", (event) => this.#end(event, choose));
    this.#element.addEventListener("pointercancel", () => this.#cancel());
    this.#element.addEventListener("contextmenu", (event) => this.#drag && event.preventDefault());
    addEventListener("keydown", (event) => event.key === "Escape" && (this.#drag ? this.#cancel() : this.setMode(null)));
  }

  setMode(mode) {
    this.mode?.onEnd?.();
    this.mode = mode;
    this.#element.dataset.mode = mode ? (mode.mark ? "marking" : "choosing") : "";
    if (mode) this.#element.scrollIntoView({ block: "nearest" });
    this.#onModeChange();
  }

  // Pixels and boxes change in one step, and not at all if the user has pressed meanwhile.
  async show(picture) {
    const [image, weights] = await Promise.all([decode(picture.jpeg), picture.weights && decode(picture.weights)]);
    if (this.frozen) return;
    this.picture = picture;
    this.#element.style.setProperty("--shape", picture.width / picture.height);
    const canvas = Object.assign(byId("picture"), { width: image.width, height: image.height });
    const context = canvas.getContext("2d");
    context.drawImage(image, 0, 0);
    if (weights) {
      context.globalAlpha = 0.85;
      context.drawImage(weights, 0, 0, canvas.width, canvas.height);
    }
    setFrameSize(picture.width, picture.height);
    extendTrails(picture.targets);
    const placed = picture.targets.filter((target) => target.x !== null);
    showRows(byId("boxes"), "target-box", placed, (target) => target.id, (box, target) => {
      this.#place(box, [target.x, target.y, target.w, target.h]);
      box.dataset.tone = target.state;
      box.classList.toggle("at-top", target.y < LABEL_ROOM * picture.height);
      setText(box.firstElementChild, `#${target.id} ${target.confidence.toFixed(2)}`);
    });
    this.#freeze(false);
  }

  // Covers a picture that is no longer the present one; null uncovers it.
  cover(notice) {
    setText(byId("notice"), notice ?? "");
    byId("notice").hidden = !notice;
    this.#element.classList.toggle("stale", Boolean(notice));
  }

  // The browser knows a tap from a swipe, but only the press has the place to a fraction of a pixel.
  #click(event) {
    if (!this.#isLive() || !this.#lastPress || this.#repeatsClick(event)) return;
    if (this.mode?.mark) {
      this.#lastClick = event;
      this.mode.mark(this.#point(this.#lastPress));
    } else if (this.#onlyScrolls(this.#lastPress)) showMessage("To choose a target, press Choose first.", "doubt");
  }

  #onlyScrolls(press) {
    return !this.mode && press.pointerType !== "mouse";
  }

  #isLive() {
    return this.picture && byId("notice").hidden;
  }

  // A pointer event does not count clicks, so the second of a double click is known by its time and place.
  #repeatsClick({ timeStamp, clientX, clientY }) {
    const last = this.#lastClick;
    const distance = last && Math.hypot(clientX - last.clientX, clientY - last.clientY);
    return last && timeStamp - last.timeStamp < DOUBLE_CLICK_MS && distance <= FINGER_SLACK_PX;
  }

  #begin(event) {
    if (!event.isPrimary) return this.#cancel(); // a second finger
    this.#lastPress = event;
    if (this.#onlyScrolls(event) || this.mode?.mark) return;
    if (event.button !== 0 || !this.#isLive() || this.frozen || this.#repeatsClick(event)) return;
    this.#element.setPointerCapture(event.pointerId);
    this.#drag = { press: event, start: this.#point(event), moved: false };
    this.#freeze(true);
  }

  #move(event) {
    const drag = this.#drag;
    if (event.pointerId !== drag?.press.pointerId) return;
    const slack = event.pointerType === "mouse" ? MOUSE_SLACK_PX : FINGER_SLACK_PX;
    drag.moved ||= Math.hypot(event.clientX - drag.press.clientX, event.clientY - drag.press.clientY) > slack;
    const [[x0, y0], [x1, y1]] = [drag.start, this.#point(event)];
    drag.box = [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
    this.#place(byId("choice"), drag.box);
    byId("choice").hidden = !drag.moved;
  }

  async #end(event, choose) {
    const drag = this.#drag;
    if (event.pointerId !== drag?.press.pointerId) return;
    this.#move(event);
    this.#drag = this.#lastPress = null;
    this.#lastClick = event;
    const at = [Math.min(drag.start[0], this.picture.width - 1), Math.min(drag.start[1], this.picture.height - 1)];
    try {
      await choose(drag.moved ? { command: "select", box: drag.box } : { command: "learn", at }, this.picture);
    } finally {
      this.#freeze(false);
    }
  }

  #cancel() {
    if (this.#drag) this.#freeze(false);
    this.#drag = null;
  }

  #freeze(frozen) {
    this.frozen = frozen;
    byId("choice").hidden = true;
    setText(byId("frame"), `frame ${this.picture.frame}${frozen ? ", frozen" : ""}`);
  }

  // In whole source pixels, within the frame.
  #point(event) {
    const area = this.#element.getBoundingClientRect();
    const along = (share, side) => Math.round(Math.min(Math.max(share, 0), 1) * side);
    return [
      along((event.clientX - area.left) / area.width, this.picture.width),
      along((event.clientY - area.top) / area.height, this.picture.height),
    ];
  }

  #place(element, [x, y, w, h]) {
    const across = (pixels) => `${(100 * pixels) / this.picture.width}%`;
    const down = (pixels) => `${(100 * pixels) / this.picture.height}%`;
    Object.assign(element.style, { left: across(x), top: down(y), width: across(w), height: down(h) });
  }
}

async function decode(jpeg) {
  const image = Object.assign(new Image(), { src: `data:image/jpeg;base64,${jpeg}` });
  await image.decode();
  return image;
}
