// The digits of the radix sort: four bits of a key, from bit `shift` up.

#include arrays/floats

const DIGITS = 16u;

override FLOAT_KEYS: bool;

fn digit_of(bits: u32, shift: u32) -> u32 {
    return (select(bits, float_key(bits), FLOAT_KEYS) >> shift) % DIGITS;
}
