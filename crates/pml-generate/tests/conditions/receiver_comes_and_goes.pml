// The receiver is away now and then, so the sender may starve under weak fairness.
chan c = [0] of { bit };
bit served, g;
active proctype p() { bit a; do :: c?_ :: g = !g; a = !a od }
active proctype waiter() { c!1; served = 1 }
active proctype q() { end: g == 2 }
ltl f { <> served }
