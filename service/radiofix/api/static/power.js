// The power panel.

import { byId, label, listFigures, plot, shape, short, ticks } from "./draw.js";
import { call, refresher } from "./service.js";

const MOST_CHANNELS = 32;

const panel = byId("power");
const refresh = refresher(panel, update, () => {
  for (const id of ["filling", "spread", "power-figures"]) byId(id).replaceChildren();
});

export function startPower() {
  panel.hidden = false;
  panel.oninput = refresh;
  refresh();
}

async function update() {
  const amplitudes = readAmplitudes(byId("amplitudes").value);
  const [erring, shown] = ["erring", "shown"].map((id) => chosenChannel(byId(id), amplitudes.length));
  const share = byId("std").valueAsNumber / 100;
  const std = share * amplitudes[erring];
  byId("std-text").value = short(std);
  const noise = byId("noise-w").valueAsNumber;
  const { allocations: [allocation] } = await call("allocate-power", {
    amplitudes,
    noise_w: noise,
    budget_w: byId("budget-w").valueAsNumber,
    method: "water_filling",
    uncertainty: {
      amplitude_std: amplitudes.map((_, channel) => (channel === erring ? std : 0)),
      samples: 20000,
      histogram_bins: 40,
    },
  });
  drawFilling(allocation, amplitudes.map((amplitude) => noise / amplitude ** 2));
  drawSpread(allocation.uncertainty, shown);
  listFigures(byId("power-figures"), figures(allocation, shown));
}

/** A comma separates only with a space after it: "0,5" may be a decimal comma. */
function readAmplitudes(text) {
  const amplitudes = text.split(/,?\s+|,$/).filter(Boolean).map(Number);
  if (amplitudes.length && amplitudes.length <= MOST_CHANNELS && amplitudes.every(Number.isFinite)) return amplitudes;
  throw new Error(`Give 1 to ${MOST_CHANNELS} amplitudes with spaces between them, such as 0.5 0.9 1.2.`);
}

function chosenChannel(select, channels) {
  if (select.length !== channels) {
    const kept = Math.max(0, Math.min(select.selectedIndex, channels - 1));
    select.replaceChildren(...Array.from({ length: channels }, (_, index) => new Option(`channel ${index + 1}`)));
    select.selectedIndex = kept;
  }
  return select.selectedIndex;
}

function drawFilling({ power_w: powers, water_level_w: level }, floors) {
  const top = 1.2 * level || 1;
  const across = { range: [0.4, floors.length + 0.6], title: "Channel" };
  across.ticks = ticks(...across.range).filter(Number.isInteger);
  const { x, y, layer } = plot(byId("filling"), across, { range: [0, top], title: "W" });
  const bar = (kind, channel, low, high) =>
    shape("rect", { class: `bar ${kind}`, x: x(channel + 0.6), width: x(0.8) - x(0), y: y(high), height: y(low) - y(high) });
  floors.forEach((fullFloor, channel) => {
    const floor = Math.min(fullFloor, top);
    layer.append(bar("floor", channel, 0, floor), bar("power", channel, floor, floor + powers[channel]));
  });
  layer.append(
    shape("path", { class: "level", d: `M0 ${y(level)}H${x(floors.length + 1)}` }),
    label(6, y(level) - 6, `water level ${short(level)} W`, "start"),
  );
}

function drawSpread({ water_filling: exact, neural }, channel) {
  if (exact.std_w[channel] <= 1e-6 * Math.max(...exact.mean_w)) {
    const text = `Channel ${channel + 1} gets ${short(exact.mean_w[channel])} W whatever the error.`;
    return byId("spread").replaceChildren(label(180, 120, text));
  }
  const edges = exact.histogram.edges_w[channel];
  const [exactPdf, netPdf] = [exact, neural].map((method) => method?.histogram.pdf_per_w[channel]);
  const across = { range: [edges[0], edges.at(-1)], title: `Power of channel ${channel + 1} when it is on (W)` };
  const up = { range: [0, 1.1 * Math.max(...exactPdf, ...(netPdf ?? [])) || 1], title: "Density (1/W)" };
  const { x, y, layer } = plot(byId("spread"), across, up);
  const steps = (pdf) => `M0 ${y(0)}${pdf.map((density, bin) => `V${y(density)}H${x(edges[bin + 1])}`).join("")}V${y(0)}`;
  layer.append(shape("path", { class: "bar power", opacity: 0.6, d: steps(exactPdf) }));
  if (netPdf) layer.append(shape("path", { class: "curve net", d: steps(netPdf) }));
}

function figures({ rate_bit_per_s_hz: rate, power_w: powers, uncertainty }, channel) {
  const { water_filling: exact, neural, kl_divergence: divergence } = uncertainty;
  const spread = (method) => `${short(method.mean_w[channel])} ± ${short(method.std_w[channel])} W`;
  const off = (method) => `${(100 * method.probability_off[channel]).toFixed(1)}%`;
  return {
    "Rate": `${short(rate)} bit/s/Hz`,
    "Lost to the error": `${exact.expected_rate_loss_bit_per_s_hz.toFixed(3)} bit/s/Hz`,
    [`Channel ${channel + 1} gets`]: `${short(powers[channel])} W`,
    "Exact": spread(exact),
    "Net": neural ? spread(neural) : "none fits this request",
    "Off, exact": off(exact),
    "Off, net": neural && off(neural),
    "KL divergence": neural && `${divergence[channel].toFixed(4)} nats`,
  };
}
