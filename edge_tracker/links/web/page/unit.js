// Requests to the unit that serves this page.

const VIEW_PATIENCE_MS = 4000;
const COMMAND_PATIENCE_MS = 15000;

export const randomKey = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

const viewer = randomKey();
let token = "";
let linked = null; // A link's token is on trial until the unit accepts it, since the link may be an old one.

// Storage belongs to this host and port alone, where a cookie would go to every port of the host.
function takeToken() {
  linked = location.hash.match(/token=([\w-]+)/)?.[1] ?? null;
  try {
    token = localStorage.getItem("token") ?? token;
  } catch {
    // Storage is turned off.
  }
}
takeToken();
addEventListener("hashchange", takeToken);

function endTrial(accepted) {
  if (accepted) token = linked;
  linked = null;
  try {
    if (accepted) localStorage.setItem("token", token);
    history.replaceState(null, "", location.pathname);
  } catch {
    // With storage turned off the token stays in the address, so that a reload works.
  }
}

// Gives the JSON answer with its status, which is 0 when the unit cannot be reached.
async function request(path, query, patience, options) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  try {
    const response = await fetch(`${path}?${new URLSearchParams(given)}`, {
      headers: { Authorization: `Bearer ${linked ?? token}` },
      referrerPolicy: "same-origin", // under no-referrer, some browsers hide a POST's origin as well
      signal: AbortSignal.timeout(patience),
      ...options,
    });
    return { ...(await response.json()), status: response.status };
  } catch {
    return { ok: false, error: "edge-tracker does not answer", status: 0 };
  }
}

export async function nextView(query) {
  const tried = linked;
  const view = await request("view", { viewer, ...query }, VIEW_PATIENCE_MS);
  if (tried && tried === linked && view.status) {
    endTrial(view.status !== 401);
    if (view.status === 401) return nextView(query);
  } else if (view.status === 401) takeToken(); // Another tab may have stored a new one.
  return view;
}

function post(path, content, query = {}) {
  return request(path, query, COMMAND_PATIENCE_MS, { method: "POST", body: JSON.stringify(content) });
}

export const send = (command, picture) => post("command", command, { picture });
export const sendControl = (command) => post("control", command);
export const sendPlaces = (places) => post("places", places);
