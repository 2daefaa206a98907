/* Right result: the assertion is violated, as in SPIN.
 * Why: where several options open with an unless, the last executable escape is taken.
 */
byte x;

init {
    if
    :: { x = 1 } unless { x = 2 }
    :: { x = 3 } unless { x = 4 }
    fi;
    assert(x != 4)
}
