// Building elements. Strings always become text nodes, so a node's name is never read as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter((child) => child !== null));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function div(classes, ...children) {
  return html("div", { class: classes }, ...children);
}

function span(classes, ...children) {
  return html("span", { class: classes }, ...children);
}

function legend(entries) {
  const items = entries.map(([classes, text]) => span("", span(`key ${classes}`), text));
  return div("legend", items);
}
