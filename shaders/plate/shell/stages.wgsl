// One stage of the step by itself, over and over, for the tests and the benchmark. All of memory
// comes from `far`, and goes back there.

#include plate/shell/step

override STAGE: u32;

@compute @workgroup_size(THREADS)
fn repeat(@builtin(local_invocation_index) thread: u32) {
    for (var slot = thread; slot < SLOTS; slot += THREADS) { q[slot] = state[slot]; }
    for (var i = thread; i < NEAR; i += THREADS) { near[i] = far[i]; }
    meet();
    for (var step = span.first; step < span.stop; step++) {
        if STAGE == 0u { expand(thread, 0u); }
        if STAGE == 1u {
            for (var point = thread; point < POINTS; point += THREADS) {
                put_classes(RING, point, synthesised(0u, point));
            }
        }
        if STAGE == 2u { analyse(thread, 0u, 1u); }
        if STAGE == 3u { airy(thread); }
        if STAGE == 4u { update(thread, step, 0u); }
        meet();
    }
    for (var i = thread; i < NEAR && NEAR > 1u; i += THREADS) { far[i] = near[i]; }
}
