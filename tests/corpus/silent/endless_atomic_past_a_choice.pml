/* The first loop can be left, but only one way out ends: the other enters a loop that cannot be left. */
byte x;
active proctype P() { atomic { do :: skip :: x = 1; break :: x = 2; break od; do :: x == 1 -> break :: x == 2 od } }
