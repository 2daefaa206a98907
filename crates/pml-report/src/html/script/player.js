// One trace, and the frame of it that every panel shows.

import { Diagram } from "./diagram.js";
import { byId } from "./dom.js";
import { announce } from "./link.js";
import { Listing } from "./listing.js";
import { explanation, stepInFull, variables } from "./panels.js";
import { Run } from "./run.js";

/** @import {Trace} from "./data.js" */

export const slider = /** @type {HTMLInputElement} */ (byId("slider"));

export class Player {
  frame = 0;

  /** @param {Trace} trace */
  constructor(trace) {
    this.run = new Run(trace);
    byId("trace").hidden = false;
    byId("why").replaceChildren(...explanation(trace));
    byId("cycle").hidden = this.run.firstOfCycle === null;
    slider.max = String(this.run.last);
    for (const id of ["why", "diagram", "variables"]) byId(id).scrollTo(0, 0);
    this.diagram = new Diagram(this.run);
    this.listing = new Listing(this.run);
  }

  /** A lasso goes round again. */
  forward() {
    const { last, firstOfCycle } = this.run;
    this.go(this.frame === last ? (firstOfCycle ?? last) : this.frame + 1);
  }

  /** @param {number} wanted frame */
  go(wanted) {
    const { trace, last } = this.run;
    const frame = Math.max(0, Math.min(last, wanted));
    this.frame = frame;
    slider.value = String(frame);
    byId("position").textContent = `step ${trace.frames[frame].step} of ${trace.frames[last].step}`;
    byId("step").replaceChildren(...stepInFull(trace, frame));
    byId("step").scrollTop = 0;
    byId("variables").replaceChildren(...variables(this.run, frame, (place) => this.listing.reveal([place])));
    this.listing.show(frame);
    this.diagram.show(frame);
    announce(this.run, frame);
  }
}
