// A process with an endless private loop must not keep the others from moving.
active proctype p() { bit a; do :: a = !a od }
bit g;
active proctype q() { g = 1; assert(!g) }
active proctype r() { g = 0 }
