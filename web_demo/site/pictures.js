// From files and camera frames to the grey pixels that Python takes.

/** @typedef {{grey: Uint8Array, width: number, height: number, scale: number}} Grey `scale` is how far it was shrunk. */
/** @typedef {{name: string, colour: ImageData, pixels: Grey}} Picture */

const LONGEST_SIDE = 2560;
const sheet = new OffscreenCanvas(1, 1);
const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (sheet.getContext("2d", { willReadFrequently: true }));

/** @param {string} name @param {CanvasImageSource} source @param {number} width @param {number} height @returns {Picture} */
export function capture(name, source, width, height) {
  const scale = Math.max(Math.max(width, height) / LONGEST_SIDE, 1);
  [sheet.width, sheet.height] = [width, height].map((side) => Math.max(Math.round(side / scale), 1));
  pen.imageSmoothingQuality = "high";
  pen.drawImage(source, 0, 0, sheet.width, sheet.height);
  const colour = pen.getImageData(0, 0, sheet.width, sheet.height);
  const [rgba, grey] = [colour.data, new Uint8Array(sheet.width * sheet.height)];
  for (let i = 0; i < grey.length; i++)
    grey[i] = 0.299 * rgba[4 * i] + 0.587 * rgba[4 * i + 1] + 0.114 * rgba[4 * i + 2] + 0.5;
  return { name, colour, pixels: { grey, width: sheet.width, height: sheet.height, scale } };
}

/** Upright, by its orientation tag. @param {Blob} file @param {string} name */
export async function decode(file, name) {
  const bitmap = await createImageBitmap(file, { colorSpaceConversion: "none" }).catch(() => {
    throw new Error(`${name} is not a picture that this browser can read. Try a JPEG or a PNG.`);
  });
  try {
    return capture(name, bitmap, bitmap.width, bitmap.height);
  } finally {
    bitmap.close();
  }
}

/** @param {string} name */
export async function sample(name) {
  return decode(await (await fetch(`samples/${name}.png`)).blob(), "a rendered eye");
}
