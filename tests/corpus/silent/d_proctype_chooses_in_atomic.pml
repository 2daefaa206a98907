/* The choice lies inside an atomic sequence, and both options are private: violated. */
active D_proctype P() { byte x; atomic { x = 1; if :: x > 0 :: x < 2 fi } }
