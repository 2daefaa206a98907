/* Right result: safety holds.
 * Why: both escapes are executable, and the outer one has priority. SPIN takes the inner one
 * when its unless opens an option.
 */
bit inner;

init {
  {
    if
    :: { skip } unless { inner = 1 }
    fi
  } unless { skip };
  assert(!inner)
}
