/* Right result: served is violated, also under weak fairness.
 * Why: gated() is never allowed to move, so it is blocked, and the cycle of free() is fair.
 * SPIN's -f waits for gated() to move, and finds no cycle.
 */
bit open, done, x;

active proctype gated() provided (open) { done = 1 }
active proctype free() { do :: x = !x od }

ltl served { <> done }
