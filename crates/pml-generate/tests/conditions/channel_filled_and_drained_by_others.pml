// The channel is empty now and then, so the waiter may starve under weak fairness.
chan c = [1] of { bit };
bit served;
active proctype p() { do :: c!1 od }
active proctype q() { do :: c?_ od }
active proctype waiter() { c?_; served = 1 }
ltl f { <> served }
