// Runs a .tflite synchronously, as Python needs. LiteRT.js's public API is asynchronous and refuses int8 input, so this
// uses the layer below it. That layer may change, which is why package.json pins the version.

/** @typedef {{run(input: Uint8Array, output: Uint8Array): void, delete(): void}} Runner */

/**
 * @param {string} build "fast", or "compatible" for browsers without relaxed SIMD
 * @param {Uint8Array} wasmBinary
 * @returns {Promise<(model: Uint8Array) => Promise<Runner>>}
 */
export async function loadLiteRt(build, wasmBinary) {
  const base = new URL(`vendor/litert-${build}`, import.meta.url);
  const { default: factory } = await import(`${base}.js`);
  const wasm = await factory({ wasmBinary, locateFile: () => `${base}.wasm`, printErr() {} });
  const environment = wasm.LiteRtEnvironment.create(null);
  const { READ, WRITE } = wasm.LiteRtTensorBufferLockMode;

  return async (bytes) => {
    const pointer = wasm._malloc(bytes.length);
    wasm.HEAPU8.set(bytes, pointer);
    const model = wasm.loadModel(environment, pointer, bytes.length);
    const options = { accelerator: "wasm", cpuOptions: { numThreads: 1 }, gpuOptions: {}, webNNOptions: {} };
    const compiled = await wasm.compileModel(environment, model, options);
    const type = model.getInputTensorType(0, 0);
    const { HOST_MEMORY } = wasm.LiteRtTensorBufferType;
    const source = wasm.LiteRtTensorBuffer.createManaged(environment, HOST_MEMORY, type, type.bytes());
    return {
      run(input, output) {
        const sourceAt = source.lock(WRITE);
        wasm.HEAPU8.set(input, sourceAt);
        source.unlock();
        const [result] = compiled.run(0, [source]);
        const resultAt = result.lock(READ);
        output.set(wasm.HEAPU8.subarray(resultAt, resultAt + output.length));
        result.unlock();
        result.delete();
      },
      delete() {
        for (const part of [source, type, compiled, model]) part.delete();
        wasm._free(pointer);
      },
    };
  };
}
