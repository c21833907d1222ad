// Elements and axes. Text is only ever set as text, never parsed as markup.

export const byId = (id) => document.getElementById(id);

export const short = (value) => String(Number(value.toPrecision(3)));

export function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

export function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const label = (x, y, text, anchor = "middle") =>
  shape("text", { x, y, "text-anchor": anchor }, text);

/** Fill a <dl> from an object, leaving out what has no value. */
export function listFigures(list, figures) {
  const given = Object.entries(figures).filter(([, value]) => value);
  list.replaceChildren(...given.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
}

const MARGIN = { left: 48, right: 8, top: 8, bottom: 34 };

export function plotSize(svg) {
  const { width, height } = svg.viewBox.baseVal;
  return [width - MARGIN.left - MARGIN.right, height - MARGIN.top - MARGIN.bottom];
}

/** Draw axes over the two ranges. Returns the scales, and a layer that is clipped to the frame. */
export function plot(svg, across, up) {
  const [width, height] = plotSize(svg);
  const share = ({ range: [low, high] }, value) => (value - low) / (high - low);
  const x = (value) => width * share(across, value);
  const y = (value) => height * (1 - share(up, value));
  const layer = shape("svg", { width, height });
  const [xTicks, yTicks] = [across, up].map((axis) => axis.ticks ?? ticks(...axis.range));
  const parts = [
    layer,
    shape("rect", { class: "frame", width, height }),
    ...xTicks.map((tick) => label(x(tick), height + 14, tick)),
    ...yTicks.map((tick) => label(-5, y(tick) + 4, tick, "end")),
    ...yTicks.map((tick) => shape("path", { class: "grid", d: `M0 ${y(tick)}H${width}` })),
    label(width / 2, height + 30, across.title),
    shape("g", { transform: "rotate(-90)" }, label(-height / 2, -38, up.title)),
  ];
  svg.replaceChildren(shape("g", { transform: `translate(${MARGIN.left} ${MARGIN.top})` }, ...parts));
  return { x, y, layer };
}

/** About five round numbers between the two. */
export function ticks(low, high) {
  const rough = (high - low) / 6;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((multiple) => multiple * unit >= rough);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}
