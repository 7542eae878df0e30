// Tests and order of f32 values, from their bits. Compilers may assume that a float is never NaN,
// and hardware may take a subnormal for zero; integers are safe from both.
//
// key   a u32 that sorts as the float does in NumPy: −0 equals +0, and every NaN is LAST_KEY.

const SIGN = 0x80000000u;
const INFINITY = 0x7f800000u;
const NAN = 0x7fc00000u;
const LAST_KEY = 0xffffffffu;

fn is_nan(bits: u32) -> bool {
    return (bits & ~SIGN) > INFINITY;
}

fn is_finite(bits: u32) -> bool {
    return (bits & ~SIGN) < INFINITY;
}

fn float_key(bits: u32) -> u32 {
    return select(select(bits | SIGN, ~bits, bits > SIGN), LAST_KEY, is_nan(bits));
}

fn key_bits(key: u32) -> u32 {
    return select(~key, key & ~SIGN, key >= SIGN);
}
