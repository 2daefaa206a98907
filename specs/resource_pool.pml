/*
 * Clients borrow resources from a pool, and print an event for each acquire, use and release.
 *
 * A client sees that a resource is free and only then marks it, so two clients can take the same
 * one. With -DFIXED the test and the mark are one step.
 *
 *     pml-check resource_pool.pml --monitor exclusive.rml
 *     pml-check resource_pool.pml --monitor exclusive.rml -DFIXED
 */

#ifndef CLIENTS
#define CLIENTS 3
#endif
#ifndef RESOURCES
#define RESOURCES 2
#endif
#ifndef ROUNDS
#define ROUNDS 2
#endif

bool taken[RESOURCES];

active [CLIENTS] proctype client() {
    byte wanted, round;

    do
    :: round < ROUNDS ->
        select (wanted : 0 .. RESOURCES - 1);
#ifdef FIXED
        atomic { !taken[wanted] -> taken[wanted] = true };
#else
        !taken[wanted] -> taken[wanted] = true;
#endif
        printf("{\"event\":\"func_pre\",\"name\":\"acquire\",\"args\":[%d,%d]}\n", _pid, wanted);
        printf("{\"event\":\"func_pre\",\"name\":\"use\",\"args\":[%d,%d]}\n", _pid, wanted);
        printf("{\"event\":\"func_pre\",\"name\":\"release\",\"args\":[%d,%d]}\n", _pid, wanted);
        taken[wanted] = false;
        round++
    :: else -> break
    od
}
