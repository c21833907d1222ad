// The position panel.

import { impaired, product, readSamples } from "./csi.js";
import { byId, element, label, listFigures, shape, short } from "./draw.js";
import { drawCloseUp, drawSite } from "./maps.js";
import { call, refresher } from "./service.js";

const CLEANEST_SNR_DB = 50;
const REASONS = {
  unlike_survey: "The CSI is unlike what was surveyed here.",
  level_outside_survey: "The CSI is much stronger or weaker than the survey's. Is it in the same units?",
  outside_surveyed_area: "The fix lies outside the surveyed area.",
  competing_modes: "Two places far apart both fit the CSI.",
};

const panel = byId("position");
const refresh = refresher(panel, update, () => show(null));
let models, site, samples, upload;

export function startPosition(localisers) {
  models = localisers;
  byId("model").replaceChildren(...models.map(({ name, default: chosen }) => new Option(name, name, chosen, chosen)));
  panel.hidden = false;
  panel.oninput = ({ target }) => {
    if (target.id === "upload") [upload] = target.files;
    refresh();
  };
  refresh();
}

async function update() {
  if (site?.model !== byId("model").value) await openSite(byId("model").value);
  if (upload) await addUpload();
  const sample = samples[byId("sample").selectedIndex];
  const [noise, dead] = [byId("noise").valueAsNumber, byId("dead").valueAsNumber];
  const snrDb = noise ? CLEANEST_SNR_DB - noise : Infinity;
  byId("noise-text").value = noise ? `SNR ${snrDb} dB` : "none";
  byId("dead-text").value = `${dead} of ${byId("dead").max}`;
  const { fixes } = await call("localise", {
    model: site.model,
    csi: impaired(sample, site.csi_shape, snrDb, dead),
    confidence: Number(byId("confidence").value),
  });
  show(fixes[0], sample.truth);
}

async function openSite(name) {
  site = null;
  site = await call(`models/${encodeURIComponent(name)}/site`);
  const { recipe, members } = models.find((model) => model.name === name);
  byId("about").textContent = `Version ${site.version}: ${members} ${recipe} members, CSI ${site.csi_shape.join(" × ")}.`;
  byId("dead").max = product(site.csi_shape.slice(0, -1));
  offer([]);
}

async function addUpload() {
  const file = upload;
  upload = null;
  byId("upload").value = "";
  try {
    const read = await readSamples(file, site.csi_shape);
    offer(read.map((sample, index) => ({ ...sample, name: `${file.name}, sample ${index + 1}` })));
  } catch (error) {
    throw new Error(`Cannot read ${file.name}: ${error.message}.`);
  }
}

/** List the examples and then these. Choose the first of these, or else the first example. */
function offer(uploaded) {
  const examples = site.examples.map(({ csi, position_m: truth }) => {
    const name = `Example at ${truth.map((metres) => metres.toFixed(1)).join(", ")}`;
    return { ...csi, shape: [csi.real.length], truth, name };
  });
  samples = [...examples, ...uploaded];
  byId("sample").replaceChildren(...samples.map(({ name }) => new Option(name)));
  byId("sample").selectedIndex = uploaded.length ? examples.length : 0;
}

function pick(index) {
  byId("sample").selectedIndex = index;
  refresh();
}

function show(fix, truth) {
  panel.dataset.status = byId("status").textContent = fix?.status ?? "";
  const reasons = fix?.reasons ?? [];
  byId("reasons").replaceChildren(...reasons.map((reason) => element("li", REASONS[reason] ?? reason)));
  listFigures(byId("figures"), fix?.position_m ? figures(fix, truth) : {});
  byId("variance").replaceChildren(...(fix?.position_m ? varianceBars(fix.variance_m2) : []));
  if (site) drawSite(byId("site"), site, fix, truth, pick);
  else byId("site").replaceChildren();
  drawCloseUp(byId("close"), site, fix, truth);
}

function figures({ position_m: [east, north], region, wgs84 }, truth) {
  return {
    "Position": `${east.toFixed(2)}, ${north.toFixed(2)} m`,
    "Latitude": wgs84 && `${wgs84.latitude_deg.toFixed(7)}°`,
    "Longitude": wgs84 && `${wgs84.longitude_deg.toFixed(7)}°`,
    "Error": truth && `${short(Math.hypot(truth[0] - east, truth[1] - north))} m`,
    "Semi-axes": `${short(region.semi_major_m)} × ${short(region.semi_minor_m)} m`,
    "Orientation": `${Math.round(region.orientation_deg) % 180}°`,
    "Region area": `${short(Math.PI * region.semi_major_m * region.semi_minor_m)} m²`,
  };
}

function varianceBars(variance) {
  const meanings = { data: "Data variance: the channel is ambiguous", model: "Model variance: the members disagree" };
  const sum = ([x, y]) => x + y;
  return Object.entries(meanings).flatMap(([kind, meaning], row) => {
    const [y, width] = [14 + 46 * row, (170 * sum(variance[kind])) / sum(variance.total)];
    return [
      label(0, y, meaning, "start"),
      shape("rect", { class: `bar ${kind}`, y: y + 6, width, height: 16 }),
      label(width + 5, y + 18, `${short(sum(variance[kind]))} m²`, "start"),
    ];
  });
}
