/* The claim goes on reading the state that the sequence began in, and accepts. */
bool g;
active proctype P() { atomic { do :: g = !g :: g -> break od } }
never { !g; !g; accept: do :: !g od }
