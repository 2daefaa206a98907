/* Both sends find the receiver: violated. */
chan c = [0] of { byte };
active D_proctype P() { if :: c!1 :: c!2 fi }
active proctype Q() { c?_ }
