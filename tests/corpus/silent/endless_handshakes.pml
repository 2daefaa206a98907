/* Each receiver goes on atomically and hands the step back, so R never moves and neither is at its label again. */
chan c = [0] of { bit };
chan d = [0] of { bit };
bool done;
active proctype P() { atomic { c!0; do :: d?_; c!0 od } }
active proctype Q() { progress: atomic { c?_; d!0; do :: c?_; d!0 od } }
active proctype R() { done = true }
ltl p { <> done }
