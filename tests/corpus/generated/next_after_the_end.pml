/* Right result: later is violated.
 * Why: the run ends after two steps, and repeats its last state, in which x is still 0.
 */
byte x;

active proctype p() { skip }

ltl later { X X X X (x == 1) }
