// The page's side of the worker: downloading with progress, and asking it things.

/** @typedef {{value: any, pixels: Uint8Array<ArrayBuffer>}} Reply */

// A module whose one function uses a relaxed SIMD instruction.
const RELAXED_SIMD = "0061736d010000000105016000017b030201000a0f010d004101fd0f4102fd0ffd80020b";
const probe = Uint8Array.from(RELAXED_SIMD.match(/../g) ?? [], (byte) => Number.parseInt(byte, 16));
const build = WebAssembly.validate(probe) ? "fast" : "compatible";

/** @type {Map<number, {resolve(reply: Reply): void, reject(error: Error): void}>} */
const waiting = new Map();
let asked = 0;
// From a blob, because only then does a worker inherit the page's content security policy.
const script = new Blob([`import "${new URL("worker.js", import.meta.url)}";`], { type: "text/javascript" });
const worker = new Worker(URL.createObjectURL(script), { type: "module" });
worker.onmessage = (/** @type {MessageEvent} */ { data: { id, reply, error } }) => {
  if (error === undefined) waiting.get(id)?.resolve(reply);
  else waiting.get(id)?.reject(new Error(error));
  waiting.delete(id);
};
const broken = new Promise((_, reject) => {
  worker.onerror = () => reject(new Error("This browser cannot run it. It needs module workers and WebAssembly."));
});

/** @param {string} method @param {...unknown} values @returns {Promise<Reply>} */
export function ask(method, ...values) {
  return new Promise((resolve, reject) => {
    waiting.set(++asked, { resolve, reject });
    worker.postMessage({ id: asked, method, values });
  });
}

/** @param {(share: number) => void} onProgress @returns {Promise<Reply>} */
export async function start(onProgress) {
  /** @type {Record<string, number>} */
  const sizes = await (await fetch("files.json")).json();
  const given = ["python.zip", "model.tflite", `vendor/litert-${build}.wasm`];
  // Pyodide fetches these itself, and then finds them in the browser's cache.
  const names = [...given, "vendor/pyodide.asm.wasm", "vendor/python_stdlib.zip"];
  const total = names.reduce((sum, name) => sum + sizes[name], 0);
  let received = 0;
  const contents = await Promise.all(
    names.map(async (name) => {
      const response = await fetch(name);
      if (!response.ok || !response.body) throw new Error(`${name} could not be downloaded.`);
      const counter = new TransformStream({
        transform(chunk, next) {
          received += chunk.length;
          onProgress(received / total);
          next.enqueue(chunk);
        },
      });
      return new Uint8Array(await new Response(response.body.pipeThrough(counter)).arrayBuffer());
    }),
  );
  const files = Object.fromEntries(given.map((name, index) => [name, contents[index]]));
  const about = /** @type {Reply} */ (await Promise.race([ask("start", build, files), broken]));
  navigator.serviceWorker?.register(`offline.js?${build}`).catch(() => {}); // Without it, the page still works online.
  return about;
}
