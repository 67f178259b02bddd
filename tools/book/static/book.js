// What runs on every page of the book.

import "./fit.js";
import "./search.js";

for (const element of document.querySelectorAll(".dr-live[data-kind]")) {
  const folder = new URL(`states/${element.dataset.name}/`, import.meta.url);
  fetch(new URL("index.json", folder))
    .then(async (response) => {
      const index = await response.json();
      if (element.dataset.kind === "playground") {
        (await import("./playground.js")).mountPlayground(element, index);
      } else {
        await (await import("./states.js")).mountStates(element, index, folder);
      }
    })
    .catch(() => element.querySelector(".dr-still").append(" Its controls could not be loaded."));
}
