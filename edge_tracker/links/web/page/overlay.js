// What is drawn over the picture besides the boxes: zones, trails and marked points. Places are in source pixels.

import { byId, setText, showRows } from "./dom.js";

const TRAIL_S = 10;

const trails = new Map();
const spell = (points) => points.map((point) => point.join(",")).join(" ");

// Labels are placed by these two variables, so they follow a change of the frame's size.
export function setFrameSize(width, height) {
  byId("drawing").setAttribute("viewBox", `0 0 ${width} ${height}`);
  byId("labels").style.setProperty("--width", width);
  byId("labels").style.setProperty("--height", height);
}

function showLabels(list, template, labels) {
  showRows(byId(list), template, labels, ([text]) => text, (label, [text, [x, y]]) => {
    setText(label, text);
    label.style.setProperty("--x", x);
    label.style.setProperty("--y", y);
  });
}

function showShapes(group, kind, shapes) {
  const elements = shapes.map(({ points, style = "" }) => {
    const element = document.createElementNS(byId(group).namespaceURI, kind);
    element.setAttribute("points", spell(points));
    element.setAttribute("class", style);
    return element;
  });
  byId(group).replaceChildren(...elements);
}

export function drawZones(zones, occupied) {
  showShapes("zone-shapes", "polygon", zones.map(([name, points]) => ({ points, style: occupied.has(name) ? "occupied" : "" })));
  const topLeft = (corners) => corners.reduce((best, corner) => (corner[0] + corner[1] < best[0] + best[1] ? corner : best));
  showLabels("zone-names", "zone-name", zones.map(([name, corners]) => [name, topLeft(corners)]));
}

export function drawMarks(points, joined) {
  showShapes("draft", "polygon", joined ? [{ points }] : []);
  showLabels("marks", "mark", points.map((point, place) => [String(place + 1), point]));
}

// A trail is a list of stretches, so that no line is drawn across a loss.
export function extendTrails(targets) {
  for (const id of trails.keys()) if (!targets.some((target) => target.id === id)) trails.delete(id);
  for (const { id, time, x, y, w, h } of targets) {
    const recent = (point) => point.time > time - TRAIL_S && point.time <= time;
    const stretches = (trails.get(id) ?? [[]]).map((stretch) => stretch.filter(recent));
    const open = stretches.pop();
    if (x !== null) open.push({ time, at: [x + w / 2, y + h / 2] });
    trails.set(id, [...stretches.filter((stretch) => stretch.length), open, ...(x === null ? [[]] : [])]);
  }
  const stretches = [...trails.values()].flat().filter((stretch) => stretch.length > 1);
  showShapes("trails", "polyline", stretches.map((stretch) => ({ points: stretch.map((point) => point.at) })));
}
