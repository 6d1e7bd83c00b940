// The few things that every screen does to the page.

/** @param {string} id @returns {any} */
export const byId = (id) => document.getElementById(id);

/** Runs a user's action, and shows why if it fails. @param {() => Promise<unknown>} action */
export async function attempt(action) {
  byId("problem").textContent = "";
  try {
    await action();
  } catch (error) {
    byId("problem").textContent = error instanceof Error ? error.message : String(error);
    byId("problem").scrollIntoView({ block: "nearest" });
  }
}

/** @param {string} id of a file input @param {(file: File) => Promise<unknown>} action */
export function onFile(id, action) {
  const input = byId(id);
  input.onchange = () => {
    const [file] = input.files;
    input.value = ""; // So that the same file can be chosen again.
    if (file) attempt(() => action(file));
  };
}

/** Only if it differs, as a screen reader announces every change. @param {string} id @param {string} text */
export function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** @param {HTMLElement} list @param {Record<string, string>} figures */
export function fillFigures(list, figures) {
  const cell = (/** @type {string} */ tag, /** @type {string} */ textContent) =>
    Object.assign(document.createElement(tag), { textContent });
  list.replaceChildren(
    ...Object.entries(figures).map(([name, value]) => {
      const pair = document.createElement("div");
      pair.append(cell("dt", name), cell("dd", value));
      return pair;
    }),
  );
  return list;
}

/** @param {HTMLCanvasElement} canvas @param {ImageData} image */
export function paint(canvas, image) {
  [canvas.width, canvas.height] = [image.width, image.height];
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}
