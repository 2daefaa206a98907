/* Right result: served is violated, also under weak fairness.
 * Why: low() is held back in every state, so it is blocked, and the cycle of high() is fair.
 * SPIN's -f waits for low() to move, and finds no cycle.
 */
bit done, x;

active proctype low() { done = 1 }
active proctype high() priority 3 { do :: x = !x od }

ltl served { <> done }
