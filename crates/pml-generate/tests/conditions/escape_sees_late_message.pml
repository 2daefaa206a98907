// The main sequence runs only if the message has not come yet.
chan c = [1] of { bit };
bit g;
active proctype p() { g = 1; c!1 }
active proctype q() { g; { assert(false) } unless { c?_ } }
