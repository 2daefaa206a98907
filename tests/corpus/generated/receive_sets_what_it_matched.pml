/* Right result: safety holds.
 * Why: the second option takes the message as it was sent. SPIN undoes the first option by
 * rebuilding the message from the new a, and so finds 1,1 in the channel.
 */
chan c = [1] of { byte, byte };

active proctype p() {
  byte a, b;
  c!0,1;
  if
  :: c?eval(a),a
  :: c?b,_; assert(b == 0)
  fi
}
