/* Right result: there is no acceptance cycle, with or without fairness.
 * Why: the model has no loop, and late() can always leave its label, so no run ends there.
 * SPIN's -f reports a cycle.
 */
chan c = [1] of { byte };
byte x;

active proctype first() { run early(); c!1; run late() }
proctype early() { end: c!0; c?_ }
proctype late() { accept: x = 1; c!1 }
