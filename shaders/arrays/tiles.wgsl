// The vocabulary that the array kernels share. solvers/gpu/recording.py has the same sizes.
//
// lane   one invocation of a workgroup.
// tile   the TILE elements in a row that a workgroup takes at once. Tiles are numbered along the
//        rows of a 2-D dispatch, so there can be more than 65,535; the last row may have spares.
// run    the RUN elements in a row that fall to one lane, where their order matters.
// span   the whole tiles that fall to one workgroup, in a kernel with few workgroups.
// job    the uniform at binding 0. It opens with the index at which each array starts in its
//        binding, in the order of the bindings, and the kernel's own parameters follow.
//
// Elements are bound as u32 whatever their type, so that moving one never changes its bits.
// wgpu-native does not clear workgroup memory, so each kernel clears what it counts in.

const LANES = 128u;
const RUN = 16u;
const TILE = LANES * RUN;

struct Place {
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
}

fn tile_number(group: vec3u, groups: vec3u) -> u32 {
    return group.y * groups.x + group.x;
}
