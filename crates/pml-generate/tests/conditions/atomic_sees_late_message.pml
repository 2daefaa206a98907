// The atomic sequence is interrupted only if the message has not come yet.
chan c = [1] of { bit };
bit g, inside;
active proctype p() { g = 1; c!1 }
active proctype q() { atomic { g; inside = 1; c?_; inside = 0 } }
ltl f { [] !inside }
