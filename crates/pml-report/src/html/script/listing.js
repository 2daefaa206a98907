// The source, with the step's lines marked and each process's next line tagged.

import { baseName, report } from "./data.js";
import { byId, colour, make, processName, splitName, styled } from "./dom.js";

/** @import {Place} from "./data.js" */
/** @import {Process, Run} from "./run.js" */

/** Of more processes at one line, those of a proctype share its name. */
const MOST_NAMED_TAGS = 3;
const MOST_DOTS_ON_TAB = 8;

/** The text of one file. */
export class Sheet {
  element = make("div", "sheet");

  /** @param {number} file */
  constructor(file) {
    this.file = file;
    this.lines = report.files[file].text.replace(/\r?\n$/, "").split(/\r?\n/).map((line, index) => {
      const made = this.element.appendChild(make("div", "line", line));
      made.dataset.number = String(index + 1);
      return made;
    });
  }

  /** @param {Place} place */
  line([file, line]) {
    return file === this.file ? this.lines[line - 1] : undefined;
  }

  /** @param {Run} run @param {number} frame */
  mark(run, frame) {
    for (const tags of this.element.querySelectorAll(".tags")) tags.remove();
    for (const line of this.element.querySelectorAll(".current")) line.classList.remove("current");
    for (const { place } of run.trace.frames[frame].actions) this.line(place)?.classList.add("current");
    for (const [line, together] of Map.groupBy(run.processes(frame), ({ place }) => this.line(place))) {
      line?.append(make("span", "tags", ...together.map(tag)));
    }
  }
}

/** @param {Process} process @param {number} index @param {Process[]} together */
function tag({ name, lane }, index, together) {
  const [proctype, pid] = splitName(name);
  const isRepeated = index > 0 && splitName(together[index - 1].name)[0] === proctype;
  const made = processName("tag", isRepeated && together.length > MOST_NAMED_TAGS ? pid : name, lane);
  made.title = `${name} goes on from this line`;
  return made;
}

/** The panel: one sheet, and a tab for each file. */
export class Listing {
  view = byId("source");
  frame = 0;
  /** @type {Sheet | undefined} */
  sheet;

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
  }

  /** @param {number} frame */
  show(frame) {
    const { actions } = this.run.trace.frames[frame];
    const processes = this.run.processes(frame);
    const mover = processes.find(({ lane }) => lane === actions.at(-1)?.lane);
    const places = [...actions, ...(mover ? [mover] : []), ...processes].map(({ place }) => place);
    this.frame = frame;
    byId("code").hidden = places.length === 0 && !this.sheet;
    if (places[0]) this.reveal(places);
    else if (this.sheet) this.open(this.sheet.file);
  }

  /**
   * Brings the first place into sight, and as many of the others as fit beside it.
   * @param {Place[]} places
   */
  reveal(places) {
    const { view } = this;
    const sheet = this.open(places[0][0]);
    let [top, bottom] = [Infinity, -Infinity];
    for (const line of places.flatMap((place) => sheet.line(place) ?? [])) {
      const wider = [Math.min(top, line.offsetTop), Math.max(bottom, line.offsetTop + line.offsetHeight)];
      if (top > bottom || wider[1] - wider[0] <= view.clientHeight) [top, bottom] = wider;
    }
    if (top < view.scrollTop || bottom > view.scrollTop + view.clientHeight) {
      view.scrollTop = top - Math.max(0, view.clientHeight - (bottom - top)) / 2;
    }
  }

  /** @param {number} file */
  open(file) {
    if (this.sheet?.file !== file) {
      this.sheet = new Sheet(file);
      this.view.replaceChildren(this.sheet.element);
      this.view.scrollTop = 0;
    }
    this.sheet.mark(this.run, this.frame);
    const tabs = byId("files");
    const hadFocus = tabs.contains(document.activeElement);
    const all = report.files.map((_, each) => this.tab(each));
    tabs.replaceChildren(...all);
    tabs.scrollLeft = all[file].offsetLeft - tabs.clientWidth / 3;
    if (hadFocus) all[file].focus();
    return this.sheet;
  }

  /**
   * It has a dot for each process that stands in its file.
   * @param {number} file
   */
  tab(file) {
    const here = this.run.processes(this.frame).filter(({ place }) => place[0] === file);
    const dotted = report.files.length > 1 ? here.slice(0, MOST_DOTS_ON_TAB) : [];
    const made = make("button", "", baseName(file), ...dotted.map(({ lane }) => styled(make("i", ""), { "--colour": colour(lane) })));
    made.title = [report.files[file].name, ...here.map(({ name, place }) => `${name} at line ${place[1]}`)].join("\n");
    made.ariaPressed = String(file === this.sheet?.file);
    made.addEventListener("click", () => this.reveal(here.length > 0 ? here.map(({ place }) => place) : [[file, 1]]));
    return made;
  }
}
