// A finished process may be counted before it is removed.
bit g;
active proctype p() { g; assert(_nr_pr == 1) }
active proctype q() { g = 1 }
