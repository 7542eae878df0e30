// Repeats one stage of the step by itself, for the tests and the benchmark. All the scratch memory
// is read from `storage_scratch` first, and written back there at the end.

#include plate/shell/step

// A `ShellStage` of solvers/plate/shell/gpu.py.
override STAGE: u32;

@compute @workgroup_size(THREADS)
fn repeat_stage(@builtin(local_invocation_index) thread: u32) {
    for (var dof = thread; dof < DOFS; dof += THREADS) { q[dof] = state[dof]; }
    for (var i = thread; i < WORKGROUP_SCRATCH; i += THREADS) {
        workgroup_scratch[i] = storage_scratch[i];
    }
    synchronise();
    for (var step = params.first_step; step < params.stop_step; step++) {
        if STAGE == 0u { radial_synthesis(thread, 0u); }
        if STAGE == 1u {
            for (var point = thread; point < POINTS; point += THREADS) {
                store_classes(GRID, point, angular_synthesis(0u, point));
            }
        }
        if STAGE == 2u { angular_analysis(thread, 0u, 1u); }
        if STAGE == 3u { solve_airy(thread); }
        if STAGE == 4u { update_modes(thread, step, 0u); }
        synchronise();
    }
    for (var i = thread; i < WORKGROUP_SCRATCH && WORKGROUP_SCRATCH > 1u; i += THREADS) {
        storage_scratch[i] = workgroup_scratch[i];
    }
}
