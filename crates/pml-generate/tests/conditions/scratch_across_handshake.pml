// A handshake lets others in, though the sender never waits.
chan c = [0] of { bit };
bit scratch;
active proctype p() { atomic { scratch = 1; if :: c!1 :: else fi; assert(scratch) } }
active proctype q() { end: c?_; scratch = 0 }
