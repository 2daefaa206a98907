// A choice beside an empty channel must wait: the message may yet come.
chan c = [1] of { bit };
bit g;
active proctype p() { g == 0; if :: c?_ -> assert(false) :: true fi }
active proctype q() { g == 0; g = 1; c!1 }
