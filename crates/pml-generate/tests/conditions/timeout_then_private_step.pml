// The waiter is disabled only between the timeout and the private step, so it may starve.
bit served;
active proctype p() { bit a; do :: timeout; a = !a od }
active proctype waiter() { timeout; served = 1 }
ltl f { <> served }
