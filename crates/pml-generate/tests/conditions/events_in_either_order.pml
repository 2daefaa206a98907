// The monitor rejects only the order in which the 2 comes between the 0 and the 1.
bit g;
active proctype p() { g = 1; printf("{\"value\": 0}\n"); printf("{\"value\": 1}\n") }
active proctype q() { g; printf("{\"value\": 2}\n") }
