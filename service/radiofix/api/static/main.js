// Start both panels, asking for the API key if the service wants one. The key stays in memory.

import { byId } from "./draw.js";
import { startPosition } from "./position.js";
import { startPower } from "./power.js";
import { call, useKey } from "./service.js";

async function start(key) {
  useKey(key);
  try {
    const { models } = await call("models");
    const localisers = models.filter(({ kind }) => kind === "localiser");
    byId("key-form").hidden = true;
    byId("start-error").textContent = localisers.length ? "" : "No localiser is being served.";
    if (localisers.length) startPosition(localisers);
    startPower();
  } catch (error) {
    const refused = error.status === 401;
    if (refused) byId("key-form").hidden = false;
    byId("start-error").textContent = refused ? key && "That key is wrong." : error.message;
  }
}

byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  start(byId("key").value.trim());
});
start("");
