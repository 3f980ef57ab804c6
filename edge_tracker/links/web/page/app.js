// Keeps the page up to date, and turns its controls into commands.

import { byId, setText } from "./dom.js";
import { showFlag, showMessage, showSaved, showStatistics, showTargets } from "./panels.js";
import { Stage } from "./stage.js";
import { showSteering } from "./steering.js";
import { nextView, send } from "./unit.js";

const RETRY_MS = 700;
const LIST_SAVED_EVERY_MS = 10000;
const HOW_TO_CHOOSE = "Drag a box round the target, or tap it.";

const PHASES = {
  starting: { label: "starting", tone: "doubt", notice: "Waiting for the first frame…" },
  waiting: { label: "first frame", tone: "doubt", hint: `${HOW_TO_CHOOSE} Then the source plays.` },
  running: { label: "live", tone: "good", hint: HOW_TO_CHOOSE },
  no_signal: { label: "no signal", tone: "bad", notice: "No signal: the source sends no frames." },
  ended: { label: "ended", over: true, notice: "The source has ended." },
  stopped: { label: "reconnecting", tone: "doubt", over: true, notice: "edge-tracker has stopped. Reconnecting…" },
  away: { label: "reconnecting", tone: "doubt", over: true, notice: "edge-tracker does not answer. Reconnecting…" },
  refused: { label: "refused", tone: "bad", over: true },
  locked: {
    label: "locked",
    tone: "bad",
    over: true,
    notice: "This page needs its token. Open the link that edge-tracker shows when it starts, or run “edge-tracker doctor”.",
  },
};

const stage = new Stage(choose);
let phase = "away";
let targets = [];
let picked = null;
let savedListedAt = -Infinity;

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}`.replace(/\.?$/, ".");

// The target that is saved and whose weights are shown: the one picked in the list, or else the newest.
function currentTarget() {
  return (targets.find((target) => target.id === picked) ?? targets.at(-1))?.id;
}

function enter(next, detail) {
  if (PHASES[phase].over && next === "waiting") showFlag(null);
  phase = next;
  const { label, tone = "", notice, hint = "", over = false } = PHASES[phase];
  const weighing = hint && byId("weights").checked;
  const weightsHint = currentTarget() ? `Bright parts look like #${currentTarget()}.` : "Weights need a target.";
  setText(byId("connection"), label);
  byId("connection").dataset.tone = tone;
  setText(byId("hint"), weighing ? weightsHint : hint);
  byId("panels").disabled = over;
  stage.cover([notice, detail && sentence(detail)].filter(Boolean).join(" ") || null);
  showTargets(targets, currentTarget());
  if (over) savedListedAt = -Infinity;
}

async function refresh() {
  const weights = byId("weights").checked ? currentTarget() : null;
  const view = await nextView({ shown: stage.picture?.key, frozen: stage.frozen, weights });
  if (view.status === 200) {
    if (view.picture) await stage.show(view.picture);
    setText(byId("source"), view.source);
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

async function command(content, describe, picture) {
  const reply = await send(content, picture?.key);
  const weak = reply.verdict?.startsWith("weak");
  showMessage(sentence(reply.ok ? describe(reply) : reply.error), reply.ok ? (weak ? "doubt" : "good") : "bad");
  return reply;
}

async function choose(content, picture) {
  const onFirstFrame = phase === "waiting";
  const describe = (reply) => `Target #${reply.id} is ${reply.verdict}`;
  const reply = await command({ ...content, add: byId("add").checked }, describe, picture);
  if (!reply.ok) return;
  picked = reply.id;
  showFlag(onFirstFrame ? reply.box : null);
}

function onSubmit(id, act) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    act(event.target.elements[0].value.trim());
  });
}

function onRow(id, selector, act) {
  byId(id).addEventListener("click", ({ target }) => target.matches(selector) && act(target.closest("li").dataset.key));
}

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
  command({ command: "load", name, add: byId("add").checked }, (reply) => `Loaded “${name}” as target #${reply.id}`),
);
onRow("targets", "button", (id) => command({ command: "forget", id: Number(id) }, () => `Forgot target #${id}`));
onRow("targets", "input", (id) => (picked = Number(id)));
byId("forget-all").addEventListener("click", () => command({ command: "forget" }, () => "Forgot all targets"));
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
