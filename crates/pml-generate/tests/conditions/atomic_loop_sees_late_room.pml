// P can enter its loop while the channel is full, and then can never leave it.
chan c = [1] of { bit };
active proctype P() { c!0; atomic { do :: skip :: c!1 -> break od } }
active proctype Q() { c?_ }
