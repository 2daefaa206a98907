// P can enter its loop while the channel is empty, and then can never leave it.
chan c = [1] of { bit }; bit g;
active proctype P() { g==1; atomic { do :: skip :: c?_ -> break od } }
active proctype Q() { g=1; c!1 }
