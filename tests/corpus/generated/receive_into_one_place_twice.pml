/* Right result: safety holds.
 * Why: the second option takes the message as it was sent. SPIN undoes the first option by
 * rebuilding both fields from own[0], and so finds 2,2 in the channel.
 */
chan c = [1] of { byte, byte };
byte own[2];

active proctype p() {
  byte b;
  c!1,2;
  if
  :: c?own[0],own[_pid]
  :: c?b,_; assert(b == 1)
  fi
}
