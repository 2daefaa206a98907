// Fits text of a fixed pitch to a number of columns, without laying it out.

const SHORTEST_NAME = 4;

/**
 * The width of a column in pixels.
 * @param {number} fontSize
 */
export function pitch(fontSize) {
  const context = document.createElement("canvas").getContext("2d");
  if (!context) return 0.62 * fontSize;
  context.font = `${fontSize}px ${getComputedStyle(document.documentElement).getPropertyValue("--mono")}`;
  return context.measureText("0").width;
}

/**
 * At least as many as a browser makes of it. A character outside the Latin scripts may be twice as wide.
 * @param {string} text @param {number} columns
 */
export function countLines(text, columns) {
  let [lines, used] = [0, columns];
  for (const word of text.replaceAll(/[^\t-\u024f]/g, "__").match(/\S+/g) ?? []) {
    if (used + 1 + word.length <= columns) {
      used += 1 + word.length;
    } else {
      lines += Math.ceil(word.length / columns);
      used = word.length % columns || columns;
    }
  }
  return lines;
}

/**
 * A message on one line or two. Long names are cut before any value is.
 * @param {string} label @param {number} columns
 */
export function fitLabel(label, columns) {
  if (label.length <= columns) return [label];
  for (let longest = 2 * columns; ; longest--) {
    const cut = (/** @type {string} */ name) => cutMiddle(name, Math.max(longest, SHORTEST_NAME));
    const text = label.replaceAll(/[A-Za-z_]\w*/g, cut);
    const space = text.lastIndexOf(" ", columns);
    const lines = text.length <= columns || space < 0 ? [text] : [text.slice(0, space), text.slice(space + 1)];
    if (longest <= SHORTEST_NAME || lines.every((line) => line.length <= columns)) {
      return lines.map((line) => cutMiddle(line, columns));
    }
  }
}

/**
 * Names often differ only in their ends.
 * @param {string} text @param {number} length
 */
function cutMiddle(text, length) {
  if (text.length <= length) return text;
  const end = Math.floor((length - 1) / 2);
  return `${text.slice(0, length - 1 - end)}…${text.slice(text.length - end)}`;
}
