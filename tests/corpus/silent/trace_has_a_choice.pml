/* Both options match the first send, and only the first allows the second: violated, as in pan. */
chan c = [2] of { byte };
active proctype P() { c!1; c!2 }
trace { if :: c!1 -> c!2 :: c!_ -> c!3 fi }
