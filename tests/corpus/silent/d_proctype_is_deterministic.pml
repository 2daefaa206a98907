/* Its options exclude each other, also inside the atomic sequence, and a d_step takes the first: holds. */
byte x;
active D_proctype P() { atomic { x = 1; if :: x == 1 -> x++ :: x == 2 :: else fi }; d_step { if :: x = 1 :: x = 2 fi } }
