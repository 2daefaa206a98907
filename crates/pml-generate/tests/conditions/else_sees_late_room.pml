// The sender can tell that the message has not been taken yet.
chan c = [1] of { bit };
bit g;
active proctype p() { g == 0; c!1; g = 1; g == 0; if :: c!1 :: else -> assert(false) fi }
active proctype q() { g; g = 0; c?_ }
