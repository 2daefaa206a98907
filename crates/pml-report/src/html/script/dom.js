// Builds elements. Text from the model becomes text nodes, never markup.

const HUES = [255, 320, 150, 55, 205, 285, 15, 105];
/** In a light and in a dark scheme, for each round through the hues. */
const LIGHTNESSES = [[0.54, 0.76], [0.37, 0.89], [0.46, 0.67]];

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
export function make(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
export function draw(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @param {HTMLElement} target @param {Record<string, string | number>} properties */
export function styled(target, properties) {
  for (const [name, value] of Object.entries(properties)) target.style.setProperty(name, String(value));
  return target;
}

/** @param {number} lane */
export function colour(lane) {
  const round = Math.floor(lane / HUES.length);
  const hue = HUES[lane % HUES.length] + 17 * round;
  const [light, dark] = LIGHTNESSES[round % LIGHTNESSES.length];
  return `light-dark(oklch(${light} 0.15 ${hue}), oklch(${dark} 0.12 ${hue}))`;
}

/**
 * `worker[3]` as `worker` and `[3]`.
 * @param {string} name
 */
export function splitName(name) {
  const at = name.includes("[") ? name.indexOf("[") : name.length;
  return [name.slice(0, at), name.slice(at)];
}

/**
 * A process in its colour. Where room is short, its proctype is cut and never its pid.
 * @param {string} className @param {string} name @param {number} lane
 */
export function processName(className, name, lane) {
  const made = make("span", `process ${className}`, ...splitName(name).map((part) => make("span", "", part)));
  made.title = name;
  return styled(made, { "--colour": colour(lane) });
}

/**
 * Promela stands between backticks. One inside a string or a character is the model's own.
 * @param {string} text
 */
export function prose(text) {
  const tokens = [...text.matchAll(/"(?:\\.|[^"\\])*"|'\\?.'|`/g)];
  const marks = tokens.filter(([token]) => token === "`").map(({ index }) => index);
  if (marks.length % 2) return [text];
  const pieces = [-1, ...marks].map((mark, index) => text.slice(mark + 1, marks[index]));
  return pieces.map((piece, index) => (index % 2 ? make("code", "", piece) : piece));
}
