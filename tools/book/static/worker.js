// Python, off the page's own thread. Requests are answered in the order in which they came.

import createPyodideModule from "./python/pyodide.asm.js";
import { loadPyodide } from "./python/pyodide.js";

const here = (name) => new URL(`python/${name}`, import.meta.url).href;

async function start() {
  const get = (name) => fetch(here(name));
  const numpy = get("numpy.json").then(async (name) => get(await name.json()));
  const archives = [numpy, get("course.zip")].map(async (file) => (await file).arrayBuffer());
  const pyodide = loadPyodide({ indexURL: here(""), createPyodideModule });
  const [python, ...files] = await Promise.all([pyodide, ...archives]);
  for (const file of files) python.unpackArchive(file, "zip");
  return python.pyimport("bridge").answer;
}

const ready = start();

onmessage = async ({ data: [request, content] }) => {
  try {
    postMessage(JSON.parse((await ready)(JSON.stringify(request), content)));
  } catch (error) {
    postMessage({ failure: String(error).trim().split("\n").at(-1) });
  }
};
