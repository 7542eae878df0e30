// Addition of two elements given by their bits: as f32, or as u32 modulo 2³².

override FLOAT: bool = false;

fn add(a: u32, b: u32) -> u32 {
    return select(a + b, bitcast<u32>(bitcast<f32>(a) + bitcast<f32>(b)), FLOAT);
}
