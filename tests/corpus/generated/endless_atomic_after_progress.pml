/* Right result: there is a non-progress cycle.
 * Why: the first option can go round for ever inside the atomic sequence. The shortest
 * way into that loop passes the progress label, which does not make it part of the loop.
 */
active proctype p() {
  byte a = 2;
  atomic {
    do
    :: a = (a + 1) % 3
    :: progress: a >= 2; a = (a + 1) % 3
    od
  }
}
