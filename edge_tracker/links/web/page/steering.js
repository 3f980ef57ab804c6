// The rig's panel: a stop button, arrows and calibration. It shows only in a run with --steer.

import { byId, setText } from "./dom.js";
import { showMessage } from "./messages.js";
import { send } from "./unit.js";

const ASK_EVERY_MS = 500;
const ARROW_SHARE = 0.1; // of the picture's width
const TONES = { following: "good", coasting: "doubt", stale: "bad", offline: "bad", uncalibrated: "bad" };

let askedAt = -Infinity;

async function showState() {
  askedAt = Infinity; // One question is under way at a time.
  const steering = (await send({ command: "status" })).details?.steering;
  askedAt = performance.now();
  if (!steering) return;
  setText(byId("steering-state"), steering.state);
  byId("steering-state").dataset.tone = TONES[steering.state] ?? "";
  byId("steering-resume").disabled = steering.state !== "paused";
  const [pan, tilt] = steering.position_deg ?? [];
  const place = pan == null ? "" : `Pan ${pan.toFixed(1)}°, tilt ${tilt.toFixed(1)}°.`;
  const error = steering.error_px == null ? "" : ` The target is ${steering.error_px.toFixed(0)} px off centre.`;
  setText(byId("steering-place"), place + error);
}

export function showSteering(statistics) {
  byId("steering").hidden = !statistics.links.steering;
  if (statistics.links.steering && performance.now() - askedAt > ASK_EVERY_MS) showState();
}

for (const button of byId("steering").querySelectorAll("button")) {
  const { command, right = 0, down = 0 } = button.dataset;
  const turn = command === "turn" ? { right: right * ARROW_SHARE, down: down * ARROW_SHARE } : {};
  button.addEventListener("click", async () => {
    const reply = await send({ command, ...turn });
    if (reply.ok) showState();
    else showMessage(`Steering: ${reply.error}.`, "bad");
  });
}
