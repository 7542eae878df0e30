// The curves of a colour scale: `shade` maps a value from low..high to 0..1. It has no bindings,
// so any stage can include it, and no absolute tolerances, so values of any size are alike.
//
// 0 linear   (x − low) / (high − low)
// 1 log      ln(x / low) / ln(high / low). A low of zero or less stands for high / 10⁶.
// 2 symlog   (f(x) − f(low)) / (f(high) − f(low)), with f(x) = sign(x) ln(1 + |x| / parameter)
// 3 gamma    linear to the power of parameter
//
// x ≤ low gives 0, and otherwise x ≥ high gives 1. NaN, or a limit that is not finite, gives NaN.

#include arrays/scaling

// Returns ln(1 + increment / base). Near 1, `log` has only absolute accuracy, so there it uses the
// series of 2 artanh z. Powers of two beyond 2³⁰ are taken out of the ratio, lest it overflow.
fn curve_log_ratio(base: f32, increment: f32) -> f32 {
    if increment <= 0.0 { return 0.0; }
    let excess_exponent = max(binary_exponent(increment) - binary_exponent(base) - 30, 0);
    let scaling = -binary_exponent(base);
    let ratio = scale_by_exp2(increment, scaling - excess_exponent) / scale_by_exp2(base, scaling);
    if ratio > 0.25 { return log(1.0 + ratio) + f32(excess_exponent) * log(2.0); }
    let z = ratio / (2.0 + ratio);
    return 2.0 * z * (1.0 + z * z * (1.0 / 3.0 + z * z * (1.0 / 5.0 + z * z / 7.0)));
}

// Returns the symlog curve's f(b) − f(a) for a ≤ b, without cancellation. With a knee of 0 and
// a > 0, that is ln(b / a).
fn curve_difference(a: f32, b: f32, knee: f32) -> f32 {
    let above = max(vec2f(a, b), vec2f(0.0));
    let below = max(vec2f(-b, -a), vec2f(0.0));
    return curve_log_ratio(knee + above.x, above.y - above.x)
        + curve_log_ratio(knee + below.x, below.y - below.x);
}

// Returns the position of x on the colour scale, from 0 to 1, along the curve with this number.
fn shade(x: f32, low: f32, high: f32, curve: u32, parameter: f32) -> f32 {
    let magnitudes = bitcast<vec3u>(vec3f(x, low, high)) & vec3u(0x7fffffffu);
    if magnitudes.x > 0x7f800000u || max(magnitudes.y, magnitudes.z) >= 0x7f800000u {
        return bitcast<f32>(magnitudes.x | 0x7fc00000u);
    }
    let positive_low = max(select(low, high * 1e-6, low <= 0.0), 0x1p-126f);
    let start = select(low, positive_low, curve == 1u);
    if x <= start { return 0.0; }
    if x >= high { return 1.0; }
    if curve == 1u || curve == 2u {
        let knee = select(0.0, parameter, curve == 2u);
        let full_range = curve_difference(start, high, knee);
        // A knee far beyond the limits leaves the curve straight, and this may underflow.
        if full_range > 1e-20 { return saturate(curve_difference(start, x, knee) / full_range); }
    }
    let scaling = -common_exponent(start, high);
    let origin = scale_by_exp2(start, scaling);
    let width = max(scale_by_exp2(high, scaling) - origin, 0x1p-30f);  // 0 between subnormals
    let t = saturate((scale_by_exp2(x, scaling) - origin) / width);
    if curve == 3u && t > 0.0 { return saturate(pow(t, parameter)); }
    return t;
}
