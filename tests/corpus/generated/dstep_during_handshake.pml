/* Right result: progress is violated, also under weak fairness.
 * Why: nobody receives, so sender() is blocked, and the cycle of idler() is fair. SPIN lets a
 * d_step that opens with an assertion run in place of the receiver, and its -f finds no cycle.
 */
chan c = [0] of { byte };
bit x;

active proctype idler() { do :: d_step { assert(x == 0) } od }
active proctype sender() { c!1; progress: x = 0 }
