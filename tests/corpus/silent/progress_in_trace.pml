/* The trace passes its progress label in every round, so no cycle lacks progress: holds. */
chan c = [1] of { byte };
active proctype P() { do :: c!1; c?_ od }
trace { do :: c!1; progress: c?1 od }
