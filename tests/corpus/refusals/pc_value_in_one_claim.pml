/* Only the claim compares a pc_value with a constant, so only its check is refused. */
active proctype P() { skip }
never { do :: pc_value(0) == 5 -> break :: else od }
