// The panel for zones and the scale, and the form under the picture in which they are marked.

import { byId, onRow, setText, showRows } from "./dom.js";
import { offerUndo, sentence, showMessage } from "./messages.js";
import { drawMarks, drawZones } from "./overlay.js";
import { sendPlaces } from "./unit.js";

const SNAP_TO_EDGE = 0.025; // This is a share of the frame's side.
const HINTS = {
  zone: "Tap the zone's corners in their order round it.",
  scale: "Tap places that you have measured: two if the camera looks straight at the surface, and otherwise four or more.",
};

export class Places {
  current = null;
  #stage;
  #occupied = new Set();
  #draft = null; // While the user marks, this has the kind ("zone" or "scale") and the points.

  constructor(stage) {
    this.#stage = stage;
    byId("draw-zone").addEventListener("click", () => this.#begin("zone", []));
    byId("set-scale").addEventListener("click", () => this.#begin("scale", this.current.world.points));
    byId("clear-scale").addEventListener("click", () => this.#change({ world: {} }, "Removed the scale"));
    byId("cancel-marking").addEventListener("click", () => stage.setMode(null));
    byId("remove-mark").addEventListener("click", () => {
      this.#draft.points.pop();
      this.#showDraft();
    });
    byId("marking").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#save();
    });
    onRow("zones", "[name=remove]", (name) =>
      this.#change({ zones: this.current.zones.filter(([other]) => other !== name) }, `Removed the zone “${name}”`),
    );
    onRow("zones", "[name=rename]", (name) => {
      const typed = prompt("The zone's new name:", name)?.trim();
      const zones = this.current.zones.map(([other, corners]) => [other === name ? typed : other, corners]);
      if (typed && typed !== name) this.#change({ zones }, `Renamed the zone to “${typed}”`);
    });
  }

  show(places) {
    this.current = places;
    const { zones, world, toml } = places;
    showRows(byId("zones"), "zone-row", zones, ([name]) => name, (row, [name]) => setText(row.firstElementChild, name));
    setText(byId("scale"), world.points.length ? `${world.points.length} points, in ${world.unit ?? "no named unit"}.` : "Not set.");
    byId("clear-scale").hidden = !world.points.length;
    byId("as-toml").hidden = !toml;
    setText(byId("toml"), toml);
    drawZones(zones, this.#occupied);
  }

  showOccupied(targets) {
    const occupied = new Set(targets.flatMap((target) => target.zones?.split("|") ?? []));
    if ([...occupied].join("|") === [...this.#occupied].join("|")) return;
    this.#occupied = occupied;
    drawZones(this.current?.zones ?? [], occupied);
  }

  #begin(kind, points) {
    this.#stage.setMode({ hint: HINTS[kind], mark: (point) => this.#mark(point), onEnd: () => this.#end() });
    this.#draft = { kind, points: points.map((point) => [...point]) };
    Object.assign(byId("marking"), { hidden: false }).dataset.kind = kind;
    byId("zone-name-field").value = "";
    byId("unit-field").value = this.current.world.unit ?? "cm";
    this.#showDraft();
  }

  #end() {
    this.#draft = null;
    byId("marking").hidden = true;
    byId("known-points").replaceChildren();
    drawMarks([], false);
  }

  #mark([x, y]) {
    const { kind, points } = this.#draft;
    const { width, height } = this.#stage.picture;
    const snap = (at, side) => (at < SNAP_TO_EDGE * side ? 0 : at > (1 - SNAP_TO_EDGE) * side ? side : at);
    points.push(kind === "zone" ? [snap(x, width), snap(y, height)] : [x, y, NaN, NaN]);
    this.#showDraft();
  }

  #showDraft() {
    const { kind, points } = this.#draft;
    drawMarks(points.map((point) => point.slice(0, 2)), kind === "zone");
    byId("remove-mark").disabled = !points.length;
    const known = kind === "scale" ? [...points.entries()] : [];
    showRows(byId("known-points"), "known-point", known, ([place]) => place, (row, [place, point]) => {
      setText(row.firstElementChild, `Point ${place + 1} is at`);
      row.querySelectorAll("input").forEach((field, axis) => {
        field.value = Number.isFinite(point[2 + axis]) ? point[2 + axis] : "";
        field.oninput = () => (point[2 + axis] = field.valueAsNumber);
      });
    });
  }

  async #save() {
    const { kind, points } = this.#draft;
    const name = byId("zone-name-field").value.trim();
    let saved = false;
    if (kind === "zone" && !name) showMessage("Give the zone a name.", "bad");
    else if (kind === "zone") saved = await this.#change({ zones: [...this.current.zones, [name, points]] }, `Saved the zone “${name}”`);
    else if (!points.length || !points.flat().every(Number.isFinite)) showMessage("Mark the points, and give each its x and y.", "bad");
    else saved = await this.#change({ world: { unit: byId("unit-field").value.trim() || null, points } }, "Saved the scale");
    if (saved) this.#stage.setMode(null);
  }

  async #change(change, done, undoable = true) {
    const { revision, world, zones } = this.current;
    const reply = await sendPlaces({ revision, world, zones, ...change });
    if (!reply.ok) {
      showMessage(sentence(reply.error.replace("world.points", "the points")), "bad");
      return false;
    }
    const { places, warning } = reply.details;
    this.show(places);
    showMessage(sentence(warning ? `${done}, but ${warning}` : done), warning ? "doubt" : "good");
    offerUndo(undoable ? () => this.#change({ revision: places.revision, world, zones }, "Undone", false) : null);
    return true;
  }
}
