// CSI in the browser: read from a file, impaired, and sent in the shape that it came in.
// A sample is { shape, real, imag }, its values flat and row-major.

const MOST_SAMPLES = 100;

export const product = (shape) => shape.reduce((a, b) => a * b, 1);

/** The samples of a file. Whether their shape suits the model is for the service to say. */
export async function readSamples(file, csiShape) {
  const npy = file.name.toLowerCase().endsWith(".npy");
  const whole = npy ? fromNpy(await file.arrayBuffer()) : fromJson(await file.text());
  const [count, ...shape] = whole.shape;
  const size = product(csiShape);
  if (product(shape) !== size || !count) return [whole];
  return Array.from({ length: Math.min(count, MOST_SAMPLES) }, (_, index) => {
    const part = (values) => values.slice(index * size, (index + 1) * size);
    return { shape, real: part(whole.real), imag: part(whole.imag) };
  });
}

function fromJson(text) {
  let body;
  try {
    body = JSON.parse(text);
  } catch {
    throw new Error("it is neither JSON nor named .npy");
  }
  const { real, imag } = body?.csi ?? body ?? {};
  const shape = [];
  for (let level = real; Array.isArray(level); level = level[0]) shape.push(level.length);
  const fits = (values, [length, ...rest]) =>
    length === undefined
      ? Number.isFinite(values)
      : Array.isArray(values) && values.length === length && values.every((row) => fits(row, rest));
  if (!shape.length || !fits(real, shape) || !fits(imag, shape)) {
    throw new Error('it needs "real" and "imag": lists of numbers, of one shape');
  }
  return { shape, real: real.flat(Infinity), imag: imag.flat(Infinity) };
}

function fromNpy(buffer) {
  const start = new TextDecoder("latin1").decode(buffer.slice(0, 1024));
  const header = /^.NUMPY.{4}\{'descr': '<c(8|16)', 'fortran_order': False, 'shape': \((.+?)\).*?\n/s.exec(start);
  if (!header) throw new Error("it must hold one complex array in C order, as numpy.save writes it");
  const shape = header[2].match(/\d+/g).map(Number);
  const data = buffer.slice(header[0].length);
  if (data.byteLength !== product(shape) * header[1]) throw new Error("it is cut short");
  const parts = new (header[1] === "8" ? Float32Array : Float64Array)(data);
  const [real, imag] = [0, 1].map((part) => parts.filter((_, index) => index % 2 === part));
  return { shape, real, imag };
}

/** The `csi` of a request. The draws are always the same, so a slider shows its own effect alone. */
export function impaired({ shape, real, imag }, csiShape, snrDb, deadAntennas) {
  const random = seededRandom();
  const subcarriers = csiShape.at(-1);
  const order = Array.from({ length: product(csiShape) / subcarriers }, (_, antenna) => [random(), antenna]);
  const dead = new Set(order.sort(([a], [b]) => a - b).slice(0, deadAntennas).map(([, antenna]) => antenna));
  const power = real.reduce((sum, value, index) => sum + value ** 2 + imag[index] ** 2, 0) / real.length;
  const level = Math.sqrt(power / 2) * 10 ** (-snrDb / 20);
  const impair = (value, index) => {
    const noise = level * Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
    const silent = dead.has(Math.floor(index / subcarriers)) || (real[index] === 0 && imag[index] === 0);
    return silent ? 0 : value + noise;
  };
  return { real: nested(Array.from(real, impair), shape), imag: nested(Array.from(imag, impair), shape) };
}

function nested(values, [length, ...rest]) {
  if (!rest.length) return values;
  const size = product(rest);
  return Array.from({ length }, (_, row) => nested(values.slice(row * size, (row + 1) * size), rest));
}

/** Park and Miller's generator, in (0, 1). Math.random takes no seed. */
function seededRandom() {
  let state = 123456789;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}
