// The first screen: a picture or the live camera, and what is found in it.
import { cameraPictures } from "./camera.js";
import { attempt, byId, fillFigures, onFile, say } from "./dom.js";
import { drawEyes, drawTrace, TRACE_SECONDS } from "./drawing.js";
import { ask } from "./engine.js";
import { decode, sample } from "./pictures.js";

/** @type {import("./drawing.js").Style} */
let style;
/** @type {import("./pictures.js").Picture} */
let shown;
/** What "Save CSV" writes: the last picture's eyes, or every frame since the camera started. @type {Record<string, any>[]} */
let rows = [];
/** @type {AbortController | undefined} */
let live;
let cameraDone = Promise.resolve();
let front = true;

/** @param {import("./drawing.js").Style} given */
export async function startMeasuring(given) {
  style = given;
  for (const item of byId("legend").children)
    item.style.setProperty("--colour", `rgb(${style.colours[item.dataset.colour]})`);
  for (const id of ["photo", "file"]) onFile(id, async (file) => showStill(await decode(file, file.name)));
  byId("maps").onchange = byId("scan").onchange = () => attempt(measureAgain);
  byId("live").onclick = () => (live ? stopCamera() : startCamera());
  byId("switch").onclick = () => {
    front = !front;
    startCamera();
  };
  byId("save").onclick = () => attempt(save);
  await showStill(await sample("open"));
}

export async function measureAgain() {
  if (!live) await showStill(shown);
}

export function stopCamera() {
  live?.abort();
  return cameraDone;
}

/** @param {import("./pictures.js").Picture} picture */
async function showStill(picture) {
  await stopCamera();
  rows = await measure(picture, undefined);
  byId("tracing").hidden = true;
}

function startCamera() {
  const previous = stopCamera();
  const own = new AbortController();
  live = own;
  cameraDone = attempt(async () => {
    await previous;
    let began;
    try {
      setLive(true);
      for await (const picture of cameraPictures(front, own.signal)) {
        const isFirst = began === undefined;
        began ??= performance.now();
        const time = Math.round(performance.now() - began) / 1000;
        if (isFirst) rows = [];
        rows.push(...(await measure(picture, time, isFirst)));
        byId("tracing").hidden = false;
        drawTrace(byId("trace"), rows.slice(rows.findLastIndex((row) => row.time < time - TRACE_SECONDS) + 1), style);
      }
    } finally {
      if (live === own) live = undefined;
      setLive(false);
    }
  });
}

/** @param {boolean} on */
function setLive(on) {
  byId("live").textContent = on ? "Stop camera" : "Live camera";
  byId("switch").hidden = !on;
}

/** @param {import("./pictures.js").Picture} picture @param {number | undefined} time only for a frame */
async function measure(picture, time, restart = false) {
  const { value, pixels } = await ask("analyse", picture.pixels, byId("scan").checked, time !== undefined, restart);
  /** @type {Record<string, any>[]} */
  const found = value.eyes.map((/** @type {import("./drawing.js").Found} */ eye) => eye.row);
  shown = picture;
  drawEyes(byId("view"), picture.colour, value.eyes, pixels, style);
  const states = found.filter((row) => row.state !== "lost").map((row) => row.state);
  if (!states.length) say("status", "No open eye is found. Move closer, and keep the eye sharp and well lit.");
  else if (time === undefined)
    say("status", `${states.length === 1 ? "One eye" : `${states.length} eyes`} in ${picture.name}`);
  else say("status", `Following ${states.length === 1 ? "one eye" : `${states.length} eyes`}`);
  byId("eyes").replaceChildren(...found.map((row) => fillFigures(document.createElement("dl"), figuresOf(row))));
  const { width, height, scale } = picture.pixels;
  const shrunk = scale > 1 ? `, shrunk ${scale.toFixed(1)} times; sizes are in the original's pixels` : "";
  say("timing", `${value.milliseconds.toFixed(1)} ms by ${value.boundary} at ${width} × ${height}${shrunk}`);
  return (found.length ? found : [{}]).map((row) => ({ source: picture.name, time, ...row }));
}

/** @param {Record<string, any>} row */
function figuresOf(row) {
  const unknown = row.confidence ? "not seen" : "–";
  return {
    Pupil: row.pupil_mm ? `${row.pupil_mm.toFixed(1)} mm, ${(2 * row.pupil_a).toFixed(0)} px` : unknown,
    Iris: row.iris_a ? `${(2 * row.iris_a).toFixed(0)} px` : unknown,
    Confidence: row.confidence?.toFixed(2) ?? unknown,
    [`Eye ${row.eye}`]: row.state,
  };
}

async function save() {
  const { value } = await ask("table", JSON.stringify(rows));
  const href = URL.createObjectURL(new Blob([value], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "keras-iris.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
