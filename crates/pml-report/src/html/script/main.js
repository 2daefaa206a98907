// Joins the buttons, the keys, links and printing to the trace that is shown.

import { byId } from "./dom.js";
import { markVerdict, showHeader } from "./header.js";
import { followLinks } from "./link.js";
import { printable } from "./paper.js";
import { Player, slider } from "./player.js";

/** @import {Trace} from "./data.js" */

/** @type {Player | undefined} */
let player;

/** @param {Trace} trace @param {number} step */
function goTo(trace, step) {
  if (player?.run.trace !== trace) {
    markVerdict(trace);
    player = new Player(trace);
  }
  player.go(player.run.frameAt(step));
}

/**
 * Each button's id, its keys, and what it does.
 * @type {[string, string[], (player: Player) => void][]}
 */
const COMMANDS = [
  ["first", ["Home"], (it) => it.go(0)],
  ["back", ["ArrowLeft", "ArrowUp"], (it) => it.go(it.frame - 1)],
  ["next", ["ArrowRight", "ArrowDown"], (it) => it.forward()],
  ["last", ["End"], (it) => it.go(it.run.last)],
  ["cycle", ["c"], (it) => it.go(it.run.firstOfCycle ?? it.frame)],
];

/**
 * Whether the focus is in a panel that this key can scroll. The diagram scrolls up and down by stepping.
 * @param {KeyboardEvent} event
 */
function scrollsPanel({ key, target }) {
  const panel = target instanceof Element ? target.closest(".scrolls") : null;
  if (!panel || key === "c") return false;
  if (key === "ArrowLeft" || key === "ArrowRight") return panel.scrollWidth > panel.clientWidth;
  return panel.id !== "diagram" && panel.scrollHeight > panel.clientHeight;
}

for (const [id, , command] of COMMANDS) byId(id).addEventListener("click", () => player && command(player));
addEventListener("keydown", (event) => {
  const found = COMMANDS.find(([, keys]) => keys.includes(event.key));
  if (!player || !found || event.ctrlKey || event.metaKey || event.altKey || scrollsPanel(event)) return;
  event.preventDefault();
  found[2](player);
});
slider.addEventListener("input", () => player?.go(slider.valueAsNumber));
byId("diagram").addEventListener("scroll", () => player?.diagram.render());
byId("rows").addEventListener("click", ({ target }) => {
  const row = target instanceof Element ? target.closest(".row") : null;
  if (row instanceof HTMLElement) player?.go(Number(row.dataset.frame));
});
new ResizeObserver(() => {
  player?.diagram.resize();
  player?.listing.show(player.frame);
}).observe(byId("diagram"));

let wereWarningsOpen = false;
addEventListener("beforeprint", () => {
  wereWarningsOpen = byId("warnings").hasAttribute("open");
  byId("warnings").toggleAttribute("open", true);
  if (player) byId("paper").replaceChildren(...printable(player.run, player.frame));
});
addEventListener("afterprint", () => {
  byId("warnings").toggleAttribute("open", wereWarningsOpen);
  byId("paper").replaceChildren();
});

showHeader((trace) => goTo(trace, Infinity));
followLinks(goTo);
