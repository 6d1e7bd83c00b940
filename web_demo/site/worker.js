// Holds Python and the model, away from the page's own thread. Each message names a method of iris_demo.page.Page.
import { loadLiteRt } from "./litert.js";

const here = (/** @type {string} */ name) => new URL(name, import.meta.url).href;
/** @type {import("pyodide").PyodideAPI} */
let python;
/** @type {Awaited<ReturnType<typeof loadLiteRt>>} */
let compile;
/** @type {{page: any, release(): void} | undefined} */
let loaded;

/** @param {string} build @param {Record<string, Uint8Array<ArrayBuffer>>} files */
async function start(build, files) {
  const { loadPyodide } = await import(here("vendor/pyodide.mjs"));
  [python, compile] = await Promise.all([
    loadPyodide({ indexURL: here("vendor/") }),
    loadLiteRt(build, files[`vendor/litert-${build}.wasm`]),
  ]);
  python.unpackArchive(files["python.zip"], "zip");
  return openModel("model.tflite", files["model.tflite"]);
}

/** The model in use stays, unless the new one loads. @param {string} name @param {Uint8Array} bytes */
async function openModel(name, bytes) {
  const module = python.pyimport("iris_demo.page");
  const network = module.BrowserNetwork.from_bytes(name, bytes);
  const runner = await compile(bytes);
  const arrays = [network.window, network.logits];
  network.invoke = () => {
    // Taken afresh, as Python's memory moves when it grows.
    const [window, logits] = arrays.map((array) => array.getBuffer("u8"));
    runner.run(window.data, logits.data);
    window.release();
    logits.release();
  };
  loaded?.release();
  const page = module.Page(network);
  const release = () => {
    for (const proxy of [page, network, ...arrays]) proxy.destroy();
    runner.delete();
  };
  loaded = { page, release };
  return ask("about", []);
}

/** @param {string} method @param {unknown[]} values */
function ask(method, values) {
  const reply = loaded?.page[method](...values);
  const [json, pixels] = reply.toJs();
  reply.destroy();
  return { value: JSON.parse(json), pixels };
}

/** Of a Python traceback, the last line says what went wrong. @param {unknown} error */
function reasonOf(error) {
  const lines = String(error instanceof Error ? error.message : error)
    .trim()
    .split("\n");
  return lines[lines.length - 1].replace(/^[\w.]+Error: /, "");
}

let queue = Promise.resolve();
self.onmessage = ({ data: { id, method, values } }) => {
  queue = queue.then(async () => {
    try {
      const own = { start, openModel }[/** @type {"start" | "openModel"} */ (method)];
      self.postMessage({ id, reply: own ? await own(values[0], values[1]) : ask(method, values) });
    } catch (error) {
      self.postMessage({ id, error: reasonOf(error) });
    }
  });
};
