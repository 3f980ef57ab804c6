// The lists and figures beside the picture. What comes from the unit goes in as text, never as markup.

import { byId, setText, showRows } from "./dom.js";

const figure = (number) => number.toFixed(Math.abs(number) < 10 ? 2 : 1);

export function showTargets(targets, current, unit) {
  showRows(byId("targets"), "target-row", targets, (target) => target.id, (row, target) => {
    row.dataset.tone = target.state;
    row.querySelector("input").checked = target.id === current;
    row.querySelector(".bar i").style.width = `${100 * (target.confidence ?? 0)}%`;
    row.querySelector(".verdict").classList.toggle("weak", target.verdict !== "good");
    setText(row.querySelector("b"), `#${target.id}`);
    setText(row.querySelector(".chip"), target.state.replace("_", " "));
    setText(row.querySelector(".confidence"), target.confidence?.toFixed(2) ?? "–");
    const place = target.world_x == null ? "" : `At ${figure(target.world_x)}, ${figure(target.world_y)} ${unit ?? ""}`.trim();
    const zones = target.zones && `In ${target.zones.replaceAll("|", ", ")}`;
    setText(row.querySelector(".verdict"), target.verdict ? `Verdict: ${target.verdict}` : "");
    setText(row.querySelector(".place"), [place, zones].filter(Boolean).join(" · "));
  });
  byId("forget-all").hidden = targets.length < 2;
  setText(byId("save").querySelector("button"), targets.length < 2 ? "Save target" : `Save #${current}`);
}

export function showSaved(names) {
  byId("saved").classList.add("known");
  showRows(byId("saved"), "saved-row", names, String, (row, name) => setText(row.firstElementChild, name));
}

export function showStatistics(statistics) {
  setText(byId("frame-rate"), statistics.frame_rate.toFixed(1));
  setText(byId("latency"), statistics.latency_ms?.toFixed(1) ?? "–");
  setText(byId("dropped"), String(statistics.frames_dropped));
  setText(byId("temperature"), statistics.temperature_c?.toFixed(0) ?? "–");
  showRows(byId("links"), "link-row", Object.entries(statistics.links), ([name]) => name, (row, [name, health]) => {
    row.dataset.tone = health.ok ? "good" : "bad";
    const condition = health.problem ?? (health.ok ? "ok" : "down");
    setText(row.querySelector("b"), name);
    setText(row.querySelector("span"), health.dropped ? `${condition}, ${health.dropped} dropped` : condition);
  });
}

export function showFlag(boxes) {
  byId("flag").hidden = !boxes.length;
  setText(byId("flag").querySelector("code"), boxes.map((box) => `--box ${box.join(",")}`).join(" "));
}

// Where the path does not fit, its folders are cut and the file's name stays.
export function showSource(path) {
  const [, folders, name] = path.match(/^(.*?)([^/]*\/*)$/s);
  setText(byId("source").firstElementChild, folders);
  setText(byId("source").lastElementChild, name);
  byId("source").title = path;
}
