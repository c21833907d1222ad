// Calls to the service. Paths are relative, so the console also works behind a proxy's prefix.

let key = "";

export function useKey(value) {
  key = value;
}

/** GET, or POST if there is a body. A refusal becomes an Error with its `status`. */
export async function call(path, body) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    body: body && JSON.stringify(body),
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({ detail: response.statusText }));
  throw Object.assign(new Error(problem.detail), { status: response.status });
}

/**
 * A function that brings a panel up to date. However fast a slider moves, one request is in flight
 * and the last one is for where it stopped. A failure clears the old answer and says why.
 */
export function refresher(panel, update, clear) {
  let again = false;
  return async () => {
    again = true;
    if (panel.ariaBusy === "true") return;
    panel.ariaBusy = "true";
    while (again) {
      again = false;
      let message = "";
      try {
        await update();
      } catch (error) {
        message = error.message;
        clear();
      }
      panel.querySelector(".error").textContent = message;
    }
    panel.ariaBusy = "false";
  };
}
