// The receiver can tell that the message has not come yet.
chan c = [1] of { bit };
bit g;
active proctype p() { g = 1; c!1 }
active proctype q() { g; if :: c?_ :: else -> assert(false) fi }
