/* Right result: safety holds.
 * Why: nobody receives, so no message is ever sent. SPIN shows the attempt to the trace, which fails.
 */
chan c = [0] of { byte };

init { end: c!2 }

trace { c!1 }
