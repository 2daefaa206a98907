// An index that is not known may name another process's cell.
bit cells[2], g;
active proctype p() { g = 1; cells[0] = 1 }
active proctype q() { g; assert(cells[!g]) }
