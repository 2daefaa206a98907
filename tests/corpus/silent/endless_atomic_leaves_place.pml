/* P leaves `idle` once and spins. It is never there again, so `returns` is violated and nothing accepts. */
bool flag;
active proctype P() { accept: idle: atomic { do :: flag -> break :: else -> skip od } }
ltl returns { []<> P@idle }
