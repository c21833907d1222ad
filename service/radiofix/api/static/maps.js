// The fix on the site, and close up.

import { plot, plotSize, shape } from "./draw.js";

export function drawSite(svg, site, fix, truth, onPick) {
  const corners = site.area_m.flatMap(([west, south, east, north]) => [[west, south], [east, north]]);
  const map = drawMap(svg, site, fix?.position_m ? [...corners, fix.position_m] : corners);
  site.examples.forEach(({ position_m: [east, north] }, index) => {
    const dot = shape("circle", { class: "example", cx: map.x(east), cy: map.y(north), r: 4 });
    dot.addEventListener("click", () => onPick(index));
    map.layer.append(dot);
  });
  drawFix(map, fix, truth);
}

export function drawCloseUp(svg, site, fix, truth) {
  if (!fix?.position_m) return svg.replaceChildren();
  const [east, north] = fix.position_m;
  const miss = truth ? Math.hypot(truth[0] - east, truth[1] - north) : 0;
  // The view widens in jumps, so that the region is seen to grow between them.
  const reach = 3 ** Math.ceil(Math.log(Math.max(fix.region.semi_major_m, miss)) / Math.log(3));
  drawFix(drawMap(svg, site, [[east - reach, north - reach], [east + reach, north + reach]]), fix, truth);
}

/** The surveyed area, on axes of one scale that take in all these points. */
function drawMap(svg, site, points) {
  const size = plotSize(svg);
  const bounds = [0, 1].map((axis) =>
    [Math.min, Math.max].map((extreme) => points.reduce((far, point) => extreme(far, point[axis]), points[0][axis])),
  );
  const metresPerUnit = 1.08 * Math.max(...bounds.map(([low, high], axis) => (high - low) / size[axis]));
  const [across, up] = bounds.map(([low, high], axis) => {
    const centre = (low + high) / 2;
    // Map-grid coordinates are too long for the ticks, so those count from a round number.
    const offset = Math.abs(centre) < 1000 ? 0 : Math.round(centre / 100) * 100;
    const range = [-0.5, 0.5].map((side) => centre - offset + side * size[axis] * metresPerUnit);
    return { offset, range, title: `${"xy"[axis]} (m${offset ? ` from ${offset}` : ""})` };
  });
  const axes = plot(svg, across, up);
  const x = (east) => axes.x(east - across.offset);
  const y = (north) => axes.y(north - up.offset);
  const strips = site.area_m.map(([west, south, east, north]) => `M${x(west)} ${y(south)}H${x(east)}V${y(north)}H${x(west)}Z`);
  axes.layer.append(shape("path", { class: "area", d: strips.join("") }));
  return { x, y, layer: axes.layer, metresPerUnit };
}

function drawFix({ x, y, layer, metresPerUnit }, fix, truth) {
  if (fix?.position_m) {
    const { semi_major_m: major, semi_minor_m: minor, orientation_deg: bearing } = fix.region;
    const transform = `translate(${x(fix.position_m[0])} ${y(fix.position_m[1])}) rotate(${bearing})`;
    layer.append(
      shape("ellipse", { class: "region", transform, rx: minor / metresPerUnit, ry: major / metresPerUnit }),
      shape("circle", { class: "fix", transform, r: 3.5 }),
    );
  }
  if (truth) layer.append(shape("path", { class: "truth", d: `M${x(truth[0]) - 4} ${y(truth[1]) - 4}l8 8m0 -8l-8 8` }));
}
