// A finished process may still hold its pid when the next is created.
bit g;
proctype q() { assert(_pid == 1); g = 1 }
init { run q(); g; run q() }
