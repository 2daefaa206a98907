// P can enter its loop before the receiver has come, and then can never leave it.
chan c = [0] of { bit }; bit g;
active proctype P() { g==1; atomic { do :: skip :: c!1 -> break od } }
active proctype Q() { g=1; skip; c?_ }
