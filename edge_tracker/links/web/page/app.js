// Keeps the page up to date, and turns its controls into commands.

import { byId, onRow, setText } from "./dom.js";
import { offerUndo, sentence, showMessage } from "./messages.js";
import { showFlag, showSaved, showSource, showStatistics, showTargets } from "./panels.js";
import { Places } from "./places.js";
import { Stage } from "./stage.js";
import { showSteering } from "./steering.js";
import { nextView, randomKey, send, sendControl } from "./unit.js";

const RETRY_MS = 700;
const LIST_SAVED_EVERY_MS = 10000;
const DRAG_OR_TAP = "Drag a box round the target, or tap it.";
const HOW_TO_CHOOSE = matchMedia("(pointer: coarse)").matches ? "Press Choose to pick a target." : DRAG_OR_TAP;
const ADDRESS = `${location.hostname}:${location.port || 80}`;

const PHASES = {
  starting: { label: "starting", tone: "doubt", notice: "Waiting for the first frame…" },
  waiting: { label: "first frame", tone: "doubt", hint: `${HOW_TO_CHOOSE} Then the source plays.` },
  running: { label: "live", tone: "good", hint: HOW_TO_CHOOSE },
  paused: { label: "paused", tone: "doubt", hint: HOW_TO_CHOOSE },
  no_signal: { label: "no signal", tone: "bad", notice: "No signal: the source sends no frames." },
  ended: { label: "ended", over: true, notice: "The source has ended." },
  stopped: { label: "reconnecting", tone: "doubt", over: true, notice: "edge-tracker has stopped. Reconnecting…" },
  away: { label: "reconnecting", tone: "doubt", over: true, notice: "edge-tracker does not answer. Reconnecting…" },
  refused: { label: "refused", tone: "bad", over: true },
  locked: {
    label: "locked",
    tone: "bad",
    over: true,
    notice: `This page needs its token. Open the link that edge-tracker shows when it starts, or run “edge-tracker doctor web --web ${ADDRESS}” on the unit, with sudo if it is a service.`,
  },
};

const stage = new Stage(choose, showControls);
const places = new Places(stage);
let phase = "away";
let targets = [];
let picked = null;
let changing = false;
let savedListedAt = -Infinity;

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

// The target that is saved and whose weights are shown: the one picked in the list, or else the newest.
function currentTarget() {
  return (targets.find((target) => target.id === picked) ?? targets.at(-1))?.id;
}

function showControls() {
  const { hint = "" } = PHASES[phase];
  const weighing = hint && byId("weights").checked;
  const weightsHint = currentTarget() ? `Bright parts look like #${currentTarget()}.` : "Weights need a target.";
  setText(byId("hint"), stage.mode?.hint ?? (weighing ? weightsHint : hint));
  setText(byId("choose"), stage.mode && !stage.mode.mark ? "Cancel" : "Choose");
  setText(byId("play"), phase === "running" ? "Pause" : "Play");
}

function enter(next, detail) {
  phase = next;
  const { label, tone = "", notice, over = false } = PHASES[phase];
  setText(byId("connection"), label);
  byId("connection").dataset.tone = tone;
  byId("panels").disabled = byId("tools").disabled = over;
  // A locked page knows nothing of the unit, and empty lists would say otherwise.
  byId("panels").hidden = byId("tools").hidden = phase === "locked";
  if (over && stage.mode && !stage.mode.mark) stage.setMode(null);
  showControls();
  stage.cover([notice, detail && sentence(detail)].filter(Boolean).join(" ") || null);
  showTargets(targets, currentTarget(), places.current?.world.unit);
  places.showOccupied(targets);
  if (over) savedListedAt = -Infinity;
}

async function refresh() {
  const weights = byId("weights").checked ? currentTarget() : null;
  const view = await nextView({ shown: stage.picture?.key, frozen: stage.frozen, weights, places: places.current?.revision });
  if (view.status === 200) {
    if (view.picture) await stage.show(view.picture);
    if (view.places) places.show(view.places);
    showSource(view.source);
    showFlag(view.first_boxes);
    byId("play").hidden = byId("step").hidden = !view.can_pause;
    showStatistics(view.statistics);
    showSteering(view.statistics);
    // The list agrees with the picture; only with no signal does it go on by itself.
    targets = view.phase === "no_signal" ? view.targets : (stage.picture?.targets ?? []);
    enter(view.phase, PHASES[view.phase].notice && view.problem);
  } else if (view.status === 401) enter("locked");
  else if (view.status) enter("refused", view.error);
  else if (phase !== "ended" && phase !== "stopped") enter("away");

  if (PHASES[phase].over) await pause(RETRY_MS);
  else if (performance.now() - savedListedAt > LIST_SAVED_EVERY_MS) listSaved();
}

async function listSaved() {
  savedListedAt = performance.now();
  const reply = await send({ command: "status" });
  if (reply.ok) showSaved(reply.details.saved);
  return reply.details?.saved ?? [];
}

function report(reply, describe) {
  const weak = reply.verdict?.startsWith("weak");
  showMessage(sentence(reply.ok ? describe(reply) : reply.error), reply.ok ? (weak ? "doubt" : "good") : "bad");
  return reply;
}

async function command(content, describe, picture) {
  return report(await send(content, picture?.key), describe);
}

// One change is under way at a time, and each can be undone.
async function changeTargets(content, describe, picture) {
  if (changing) return null;
  changing = true;
  const key = randomKey();
  const checkpoint = await sendControl({ command: "checkpoint", key });
  // Unless the picture is frozen, a newer one may have come meanwhile, and the unit keeps only that.
  const reply = checkpoint.ok ? await command(content, describe, picture && stage.picture) : report(checkpoint);
  changing = false;
  if (reply.ok) {
    picked = reply.id ?? picked;
    offerUndo(async () => report(await sendControl({ command: "undo", key, id: reply.id }), () => "Undone"));
  }
  return reply;
}

async function choose(content, picture) {
  const id = stage.mode?.id;
  if (id && content.command !== "select") return showMessage(stage.mode.hint, "doubt");
  const describe = (reply) => (id ? `Target #${id} has its new box` : `Target #${reply.id} is ${reply.verdict}`);
  const reply = await changeTargets({ ...content, ...(id ? { id } : { add: byId("add").checked }) }, describe, picture);
  if (reply?.ok && !stage.mode?.mark) stage.setMode(null);
}

async function play(action) {
  const reply = await sendControl({ command: "play", action });
  if (!reply.ok) report(reply);
}

function onSubmit(id, act) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    act(event.target.elements[0].value.trim());
  });
}

// The second click of a double click does nothing, except on a button that is meant to be repeated.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.matches("button:not([data-repeats], #steering *)")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

onSubmit("select", (text) => {
  const box = text.replace(/^--box[ =]|[()[\]]/g, "").trim().split(/[\s,;]+/).map((part) => Number(part || NaN));
  if (box.length === 4 && box.every(Number.isFinite)) choose({ command: "select", box }, stage.picture);
  else showMessage("A box is four numbers in pixels: x, y, width, height.", "bad");
});

onSubmit("save", async (name) => {
  const id = currentTarget();
  const replace = (await listSaved()).includes(name);
  if (replace && !confirm(`Replace the saved target “${name}”? This cannot be undone.`)) return;
  await command({ command: "save", name, id, replace }, () => `Saved as “${name}”`);
  listSaved();
});
onRow("saved", "[name=delete]", async (name) => {
  if (!confirm(`Delete the saved target “${name}”? This cannot be undone.`)) return;
  await command({ command: "delete", name }, () => `Deleted “${name}”`);
  listSaved();
});
onRow("saved", "[name=load]", (name) =>
  changeTargets({ command: "load", name, add: byId("add").checked }, (reply) => `Loaded “${name}” as target #${reply.id}`),
);
onRow("targets", "[name=correct]", (id) => stage.setMode({ id: Number(id), hint: `Drag a new box round #${id}.` }));
onRow("targets", "[name=forget]", (id) => changeTargets({ command: "forget", id: Number(id) }, () => `Forgot target #${id}`));
onRow("targets", "input", (id) => (picked = Number(id)));
byId("forget-all").addEventListener("click", () => changeTargets({ command: "forget" }, () => "Forgot all targets"));
byId("choose").addEventListener("click", () => stage.setMode(stage.mode && !stage.mode.mark ? null : { hint: DRAG_OR_TAP }));
byId("play").addEventListener("click", () => play(phase === "running" ? "pause" : "play"));
byId("step").addEventListener("click", () => play("step"));
byId("learn").addEventListener("click", () => choose({ command: "learn" }));
byId("record").addEventListener("click", () =>
  command({ command: "record" }, (reply) => `Saved the recording as ${reply.details.path}`),
);

for (;;) {
  // A hidden page asks for nothing, so the unit encodes nothing for it.
  if (document.hidden) await new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));
  await refresh().catch((error) => {
    console.error(error);
    return pause(RETRY_MS);
  });
}
