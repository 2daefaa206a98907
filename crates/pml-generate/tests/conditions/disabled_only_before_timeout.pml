/* q is enabled by x after each timeout, and by the next timeout. Only before p's private skip is it not. */
bit x, done;
active proctype p() { do :: atomic { timeout -> x = 1 }; x = 0; skip od }
active proctype q() { if :: timeout :: x fi; done = 1 }
ltl finishes { <> done }
