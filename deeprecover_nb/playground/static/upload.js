// A button that sends a file to Python. Of one that is too large it sends only the name and size,
// since Jupyter would drop the whole connection.

function render({ model, el }) {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: ".json" });
  input.addEventListener("change", async () => {
    const [file] = input.files;
    if (!file) return;
    const content = file.size > model.get("limit") ? [] : [await file.arrayBuffer()];
    model.send({ name: file.name, size: file.size }, undefined, content);
    input.value = ""; // so that the same file can be chosen again
  });
  const button = el.appendChild(document.createElement("button"));
  button.className = "jupyter-widgets jupyter-button widget-button";
  button.textContent = "Upload";
  button.style.width = "max-content";
  button.addEventListener("click", () => input.click());
}

export default { render };
