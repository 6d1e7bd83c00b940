// Results over their picture, and the pupil's trace, in the colours that Python names.
import { paint } from "./dom.js";

/** @typedef {{colours: Record<string, number[]>, opacity: number}} Style */
/** @typedef {{cx: number, cy: number, a: number, b: number, angle: number}} Ellipse */
/** @typedef {{row: Record<string, any>, box?: number[], pupil?: Ellipse | null, limbus?: Ellipse | null}} Found */

export const TRACE_SECONDS = 10;
const SHARP_SIDE = 1000; // Smaller pictures are enlarged, so that the outlines are fine.
const [base, layer] = [document.createElement("canvas"), document.createElement("canvas")];

/** @param {HTMLCanvasElement} canvas @param {ImageData} image @param {Found[]} eyes @param {Uint8Array} masks @param {Style} style */
export function drawEyes(canvas, image, eyes, masks, style) {
  const zoom = Math.max(SHARP_SIDE / Math.max(image.width, image.height), 1);
  [canvas.width, canvas.height] = [image.width * zoom, image.height * zoom];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(zoom, zoom);
  paint(base, image);
  pen.drawImage(base, 0, 0);
  const [tint] = new Uint32Array(Uint8Array.of(...style.colours["iris mask"], 255 * style.opacity).buffer);
  let first = 0;
  for (const { box, pupil, limbus } of eyes) {
    if (!box?.[2] || !box[3]) continue;
    const [left, top, width, height] = box;
    const region = new ImageData(width, height);
    const words = new Uint32Array(region.data.buffer);
    for (let i = 0; i < words.length; i++) words[i] = masks[first + i] && tint;
    first += words.length;
    paint(layer, region);
    pen.drawImage(layer, left, top);
    pen.lineWidth = Math.max(image.width, image.height) / 400;
    for (const [name, shape] of Object.entries({ pupil, limbus })) {
      if (!shape) continue;
      pen.strokeStyle = `rgb(${style.colours[name]})`;
      pen.beginPath();
      // An ellipse has pixel centres at whole coordinates; a canvas has their corners there.
      pen.ellipse(shape.cx + 0.5, shape.cy + 0.5, shape.a, shape.b, (shape.angle * Math.PI) / 180, 0, 2 * Math.PI);
      pen.stroke();
    }
  }
}

/** A line for each eye, broken wherever its pupil has no size. @param {HTMLCanvasElement} canvas @param {Record<string, any>[]} rows @param {Style} style */
export function drawTrace(canvas, rows, style) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const sizes = rows.flatMap((row) => row.pupil_mm ?? []);
  const [low, high] = sizes.length
    ? [Math.floor(Math.min(...sizes) - 0.2), Math.ceil(Math.max(...sizes) + 0.2)]
    : [2, 8];
  const now = rows.at(-1)?.time ?? 0;
  pen.clearRect(0, 0, canvas.width, canvas.height);
  Object.assign(pen, { font: "24px system-ui, sans-serif", fillStyle: "#a9b6c1", lineWidth: 3 });
  pen.fillText(`${high} mm`, 10, 28);
  pen.fillText(`${low} mm`, 10, canvas.height - 10);
  for (const [index, eye] of [...new Set(rows.flatMap((row) => row.eye ?? []))].sort().entries()) {
    pen.strokeStyle = `rgb(${style.colours[index % 2 ? "opening" : "pupil"]})`;
    pen.beginPath();
    let joined = false;
    for (const { time, pupil_mm: size } of rows.filter((row) => row.eye === eye)) {
      const [x, y] = [1 - (now - time) / TRACE_SECONDS, (high - size) / (high - low)];
      if (size) pen[joined ? "lineTo" : "moveTo"](x * canvas.width, y * canvas.height);
      joined = Boolean(size);
    }
    pen.stroke();
  }
}
