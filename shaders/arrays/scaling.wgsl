// Exact scaling by powers of two, which brings numbers near 1 so that their differences and squares
// neither overflow nor underflow. It works on the bits: a compiler may regroup a multiplication
// and so undo it. Subnormals count as zero.

// Returns floor(log₂ |x|), or −127 for zero.
fn binary_exponent(x: f32) -> i32 {
    return i32((bitcast<u32>(x) >> 23u) & 0xffu) - 127;
}

// Returns the binary exponent of whichever of two numbers has the larger magnitude.
fn common_exponent(a: f32, b: f32) -> i32 {
    return max(binary_exponent(a), binary_exponent(b));
}

// Returns x × 2ⁿ, for finite x. It overflows to infinity, and underflows to zero.
fn scale_by_exp2(x: f32, n: i32) -> f32 {
    let bits = bitcast<u32>(x);
    let exponent = binary_exponent(x);
    var magnitude = (bits & 0x7fffffffu) + (bitcast<u32>(n) << 23u);
    magnitude = select(magnitude, 0x7f800000u, exponent + n > 127);
    magnitude = select(magnitude, 0u, min(exponent, exponent + n) < -126);
    return bitcast<f32>((bits & 0x80000000u) | magnitude);
}
