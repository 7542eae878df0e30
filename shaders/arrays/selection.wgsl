// Radix selection: finds the value of a given rank one byte of its key at a time, from the top,
// without moving any. Each of four rounds runs select_count.wgsl, then select_narrow.wgsl.
//
// target   a value that is sought. A percentile has two, the neighbours that it lies between.
// prefix   the bytes of a target's key that earlier rounds have found; the rest is zero.
// rank     a target's place among the finite values that share its prefix.
// row      the counts of the next byte among those values. Targets with equal prefixes share the
//          row of the first of them, so a value is counted at most once in a round.
// state    all of these for each round. It starts as zeros.

const TARGETS = 8u;
const BYTES = 256u;
const ROUNDS = 4u;
const ROUND_WORDS = TARGETS * (BYTES + 2u);

fn row_at(round: u32, goal: u32) -> u32 {
    return round * ROUND_WORDS + goal * BYTES;
}

fn prefix_at(round: u32, goal: u32) -> u32 {
    return row_at(round, TARGETS) + goal;
}

fn rank_at(round: u32, goal: u32) -> u32 {
    return prefix_at(round, TARGETS) + goal;
}

fn byte_shift(round: u32) -> u32 {
    return 24u - 8u * round;
}
