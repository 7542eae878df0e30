// The digits of the radix sort.

#include arrays/floats

const DIGITS = 16u;  // the radix: a digit has four bits

override FLOAT_KEYS: bool;

// Returns the digit of an element's sort key that starts at bit `shift`.
fn radix_digit(bits: u32, shift: u32) -> u32 {
    return (select(bits, float_to_key(bits), FLOAT_KEYS) >> shift) % DIGITS;
}
