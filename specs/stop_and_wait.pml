/* Stop-and-wait over links that lose messages. The sender repeats a frame until
 * it is acknowledged.
 *
 * Expected: with NUMBERED = 0 the receiver cannot tell a repeat from a new frame,
 * so one lost acknowledgement makes it deliver a payload twice. With NUMBERED = 1
 * it looks at the frame's alternating bit, and the assertion holds. all_delivered
 * is violated either way, even under fairness: a link may lose every frame.
 */

#ifndef NUMBERED
#define NUMBERED 0
#endif
#define PAYLOADS 2

mtype = { frame, ack };

chan forth = [1] of { mtype, bit, byte };
chan back = [1] of { mtype, bit };
byte delivered;

active proctype sender()
{
    bit number;
    byte payload;

    do
    :: payload < PAYLOADS ->
        forth ! frame, number, payload;
        if
        :: back ? ack, eval(number) -> number = !number; payload++
        :: timeout
        fi
    :: else -> break
    od
}

active proctype receiver()
{
    bit number, expected;
    byte payload;

end:
    do
    :: forth ? frame, _, _      /* the frame is lost */
    :: forth ? frame, number, payload ->
        if
        :: !NUMBERED || number == expected ->
            printf("delivered %d\n", payload);
            assert(payload == delivered);
            delivered++;
            expected = !expected
        :: else
        fi;
        if
        :: back ! ack, number
        :: skip                 /* the acknowledgement is lost */
        fi
    od
}

ltl all_delivered { eventually (delivered == PAYLOADS) }
