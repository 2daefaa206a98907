// The endless sequence must not undo the step before it.
bit g;
active proctype p() { bit a; g = 1; atomic { do :: a = !a od } }
ltl f { [] !g }
