// The loop that never enables the waiter is strongly fair.
bit g, served;
active proctype p() { do :: g = 0 :: g = 1 od }
active proctype waiter() { atomic { g; served = 1 } }
ltl f { <> served }
