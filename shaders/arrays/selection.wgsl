// Radix selection: finds the value of a given rank one byte of its key at a time, from the top,
// without moving any. Each of four rounds runs select_count.wgsl, then select_narrow.wgsl.
//
// target      a value that is sought. A percentile has two, the neighbours that it lies between.
// prefix      the bytes of a target's key that earlier rounds have found; the rest is zero.
// rank        a target's index in sorted order among the finite values that share its prefix.
// histogram   the counts of the next byte among those values. Targets with equal prefixes share
//             that of the first of them, so a value is counted at most once in a round.
// state       for each round, the targets' histograms, then their prefixes, then their ranks. It
//             starts as zeros. The three `_index` functions return indices into it.

const TARGETS = 8u;
const BYTE_VALUES = 256u;
const ROUNDS = 4u;
const ROUND_WORDS = TARGETS * (BYTE_VALUES + 2u);

fn histogram_index(round: u32, target_id: u32) -> u32 {
    return round * ROUND_WORDS + target_id * BYTE_VALUES;
}

fn prefix_index(round: u32, target_id: u32) -> u32 {
    return histogram_index(round, TARGETS) + target_id;
}

fn rank_index(round: u32, target_id: u32) -> u32 {
    return prefix_index(round, TARGETS) + target_id;
}

// Returns the position in a key, in bits, of the byte that a round finds.
fn byte_shift(round: u32) -> u32 {
    return 24u - 8u * round;
}
