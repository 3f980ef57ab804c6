// Requests to the unit that serves this page.

const VIEW_PATIENCE_MS = 4000;
const COMMAND_PATIENCE_MS = 15000;

const viewer = crypto.getRandomValues(new Uint32Array(2)).join("-");
let token = "";

// Storage belongs to this host and port alone, where a cookie would go to every port of the host.
function takeToken() {
  const linked = location.hash.match(/token=([\w-]+)/)?.[1];
  token = linked ?? token;
  try {
    if (linked) localStorage.setItem("token", linked);
    token = localStorage.getItem("token") ?? "";
    history.replaceState(null, "", location.pathname);
  } catch {
    // With storage turned off the token stays in the address, so that a reload works.
  }
}
takeToken();
addEventListener("hashchange", takeToken);

// Gives the JSON answer with its status, which is 0 when the unit cannot be reached.
async function request(path, query, patience, options) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  try {
    const response = await fetch(`${path}?${new URLSearchParams(given)}`, {
      headers: { Authorization: `Bearer ${token}` },
      referrerPolicy: "same-origin", // under no-referrer, some browsers hide a POST's origin as well
      signal: AbortSignal.timeout(patience),
      ...options,
    });
    return { ...(await response.json()), status: response.status };
  } catch {
    return { ok: false, error: "edge-tracker does not answer", status: 0 };
  }
}

export function nextView(query) {
  return request("view", { viewer, ...query }, VIEW_PATIENCE_MS);
}

export function send(command, picture) {
  return request("command", { picture }, COMMAND_PATIENCE_MS, { method: "POST", body: JSON.stringify(command) });
}
