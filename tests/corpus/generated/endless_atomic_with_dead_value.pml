/* Right result: there is an acceptance cycle.
 * Why: q() can go round for ever while p() waits at its label. Nothing reads `unread`, so a
 * reduced search sees the loop close in its first turn, where the real run needs a second.
 */
byte g, unread;

active proctype p() { accept: g = 1 }
active proctype q() { atomic { do :: g != 2; unread = 2 od } }
