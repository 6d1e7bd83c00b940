// Starts the engine, and moves between the three screens.
import { compare, startComparing } from "./compare.js";
import { forgetFigures, startDeviceScreen } from "./device.js";
import { attempt, byId, onFile, say } from "./dom.js";
import { ask, start } from "./engine.js";
import { measureAgain, startMeasuring, stopCamera } from "./measure.js";

const SCREENS = ["measure", "compare", "device"];
const LARGEST_MODEL = 200e6;

async function showScreen() {
  const current = SCREENS.find((name) => location.hash === `#${name}`) ?? SCREENS[0];
  for (const [index, link] of document.querySelectorAll("nav a").entries()) {
    byId(`screen-${SCREENS[index]}`).hidden = SCREENS[index] !== current;
    link.ariaCurrent = SCREENS[index] === current ? "page" : null;
  }
  if (current !== "measure") await stopCamera();
  if (current === "compare") await compare();
}

/** @param {File} file */
async function openModel(file) {
  if (file.size > LARGEST_MODEL)
    throw new Error(`${file.name} is over ${LARGEST_MODEL / 1e6} MB, too large for a model.`);
  const { value } = await ask("openModel", file.name, new Uint8Array(await file.arrayBuffer()));
  say("about", `Model: ${value.model}`);
  forgetFigures();
  await measureAgain();
}

/** @param {number} share */
function showProgress(share) {
  if (share < 1) byId("progress").value = share;
  else {
    byId("progress").removeAttribute("value");
    say("stage", "Starting Python");
  }
}

attempt(async () => {
  try {
    const { value } = await start(showProgress);
    say("about", `Model: ${value.model}`);
    await startMeasuring(value);
  } finally {
    byId("loading").hidden = true;
  }
  startComparing();
  startDeviceScreen();
  onFile("model", openModel);
  for (const button of document.querySelectorAll("button")) {
    const { opens } = button.dataset;
    if (opens) button.onclick = () => byId(opens).click();
  }
  window.onhashchange = () => attempt(showScreen);
  await showScreen();
});
