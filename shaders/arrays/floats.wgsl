// Classification and ordering of f32 values, from their bits. Compilers may assume that a float is
// never NaN, and hardware may take a subnormal for zero; integers are safe from both.
//
// key   a u32 that sorts as the float does in NumPy: −0 equals +0, and every NaN is MAX_KEY.

const SIGN = 0x80000000u;
const INFINITY = 0x7f800000u;
const NAN = 0x7fc00000u;
const MAX_KEY = 0xffffffffu;

fn is_nan(bits: u32) -> bool {
    return (bits & ~SIGN) > INFINITY;
}

fn is_finite(bits: u32) -> bool {
    return (bits & ~SIGN) < INFINITY;
}

// Returns the key of the float that has these bits.
fn float_to_key(bits: u32) -> u32 {
    return select(select(bits | SIGN, ~bits, bits > SIGN), MAX_KEY, is_nan(bits));
}

// Returns the bits of the float that has this key.
fn key_to_float(key: u32) -> u32 {
    return select(~key, key & ~SIGN, key >= SIGN);
}
