// The sender can tell that the receiver has not arrived yet.
chan c = [0] of { bit };
bit g;
active proctype p() { bit a; g = 1; a = 1; end: c?_ }
active proctype q() { g; if :: c!1 :: else -> assert(false) fi }
