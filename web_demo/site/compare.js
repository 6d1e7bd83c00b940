// The screen that compares two eyes. It opens on two pictures of one rendered eye.
import { byId, onFile, paint, say } from "./dom.js";
import { ask } from "./engine.js";
import { decode, sample } from "./pictures.js";

/** @type {Record<string, import("./pictures.js").Picture>} */
const pictures = {};

export function startComparing() {
  for (const side of ["first", "second"])
    onFile(side, async (file) => {
      pictures[side] = await decode(file, file.name);
      await compare();
    });
}

export async function compare() {
  for (const [shot, side] of ["first", "second"].entries()) {
    pictures[side] ??= await sample(`same-${shot}`);
    paint(byId(`${side}-view`), pictures[side].colour);
  }
  const { value, pixels } = await ask("compare", pictures.first.pixels, pictures.second.pixels);
  say("verdict", value.verdict);
  say("detail", value.detail);
  byId("strips-figure").hidden = !pixels.length;
  if (pixels.length) paint(byId("strips"), new ImageData(new Uint8ClampedArray(pixels), value.width));
}
