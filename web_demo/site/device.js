// The screen that tests and times the loaded model on this device.
import { attempt, byId, fillFigures, say } from "./dom.js";
import { ask } from "./engine.js";
import { sample } from "./pictures.js";

/** @type {Record<string, string>} */
const OUTCOMES = {
  passed: "Passed: it agrees with the desktop",
  failed: "Failed: it differs from the desktop",
  "not compared": "Timed, but not compared with the desktop",
};

export function startDeviceScreen() {
  byId("check").onclick = () => attempt(check);
  byId("copy").onclick = () =>
    attempt(async () => {
      await navigator.clipboard.writeText(byId("report").textContent);
      say("copy", "Copied");
    });
}

export function forgetFigures() {
  byId("device-card").hidden = byId("copy").disabled = true;
  say("copy", "Copy the figures");
}

async function check() {
  forgetFigures();
  byId("device-card").hidden = false;
  say("outcome", "Running…");
  /** @type {Record<string, import("./pictures.js").Grey>} */
  const samples = {};
  for (const name of ["open", "dark", "dilated", "closed"]) samples[name] = (await sample(name)).pixels;
  const { value } = await ask("check_device", samples);
  const times = Object.entries(value.times).map(([name, time]) => [name, `${time.toFixed(2)} ms`]);
  fillFigures(byId("times"), Object.fromEntries(times));
  const lines = [navigator.userAgent, byId("about").textContent, ...times.map((pair) => pair.join(": ")), value.report];
  say("report", lines.join("\n"));
  say("outcome", OUTCOMES[value.outcome]);
  byId("copy").disabled = false;
}
