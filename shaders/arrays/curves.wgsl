// The curves of a colour scale: `shade` takes a value from low..high to 0..1. It has no bindings,
// so any stage can include it, and no absolute tolerances, so values of any size are alike.
//
// 0 linear   (x − low) / (high − low)
// 1 log      ln(x / low) / ln(high / low). A low of zero or less stands for high / 10⁶.
// 2 symlog   (f(x) − f(low)) / (f(high) − f(low)), with f(x) = sign(x) ln(1 + |x| / parameter)
// 3 gamma    linear to the power of parameter
//
// x ≤ low gives 0, and otherwise x ≥ high gives 1. NaN, or a limit that is not finite, gives NaN.

#include arrays/scaling

// ln(1 + gain / base). Near 1, `log` has only absolute accuracy: the series of 2 artanh z serves.
fn curve_growth(base: f32, gain: f32) -> f32 {
    if gain <= 0.0 { return 0.0; }
    let excess = max(binary_exponent(gain) - binary_exponent(base) - 30, 0);
    let unit = -binary_exponent(base);
    let ratio = times_two_to(gain, unit - excess) / times_two_to(base, unit);
    if ratio > 0.25 { return log(1.0 + ratio) + f32(excess) * log(2.0); }
    let z = ratio / (2.0 + ratio);
    return 2.0 * z * (1.0 + z * z * (1.0 / 3.0 + z * z * (1.0 / 5.0 + z * z / 7.0)));
}

// f(b) − f(a) for a ≤ b, without cancellation. With a knee of 0 and a > 0 it is ln(b / a).
fn curve_rise(a: f32, b: f32, knee: f32) -> f32 {
    let above = max(vec2f(a, b), vec2f(0.0));
    let below = max(vec2f(-b, -a), vec2f(0.0));
    return curve_growth(knee + above.x, above.y - above.x)
        + curve_growth(knee + below.x, below.y - below.x);
}

fn shade(x: f32, low: f32, high: f32, curve: u32, parameter: f32) -> f32 {
    let sizes = bitcast<vec3u>(vec3f(x, low, high)) & vec3u(0x7fffffffu);
    if sizes.x > 0x7f800000u || max(sizes.y, sizes.z) >= 0x7f800000u {
        return bitcast<f32>(sizes.x | 0x7fc00000u);
    }
    let positive = max(select(low, high * 1e-6, low <= 0.0), 0x1p-126f);
    let start = select(low, positive, curve == 1u);
    if x <= start { return 0.0; }
    if x >= high { return 1.0; }
    if curve == 1u || curve == 2u {
        let knee = select(0.0, parameter, curve == 2u);
        let whole = curve_rise(start, high, knee);
        // A knee far beyond the limits leaves the curve straight, and its rise may underflow.
        if whole > 1e-20 { return saturate(curve_rise(start, x, knee) / whole); }
    }
    let unit = -common_exponent(start, high);
    let origin = times_two_to(start, unit);
    let width = max(times_two_to(high, unit) - origin, 0x1p-30f);  // 0 between subnormals
    let t = saturate((times_two_to(x, unit) - origin) / width);
    if curve == 3u && t > 0.0 { return saturate(pow(t, parameter)); }
    return t;
}
