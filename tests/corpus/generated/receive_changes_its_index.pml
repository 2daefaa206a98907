/* Right result: safety holds.
 * Why: the receive sets pair[0], and then a. SPIN undoes it with the new a as the index, so
 * pair[0] stays 1 when it backtracks, and the second option fails its assertion.
 */
chan c = [1] of { byte, byte };

active proctype p() {
  byte a, pair[2];
  c!1,1;
  if
  :: c?pair[a],a
  :: assert(pair[0] == 0)
  fi
}
