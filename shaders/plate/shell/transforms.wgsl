// The linear stages of step.wgsl: the radial and angular transforms between the modes and the polar
// grid, and the solve for the Airy function. layout.wgsl defines the terms.
//
// The matrices outgrow the cache, so each pass of a loop asks for four of their rows at once. Rows
// past the end are clamped to the last one, and given no weight.

#include plate/shell/layout

// Adds radial mode n's share of A, B and C at one pack to the sums of each component.
fn add_mode(sums: ptr<function, array<mat3x4f, 2>>, n: u32, stop: u32, pack: u32, q_start: u32) {
    let mode = min(n, stop - 1u);
    let curvatures = mode_curvatures(mode * PACKS + pack, MODES * PACKS);
    (*sums)[0] += curvatures * (q[q_start + mode] * f32(n < stop));
    if COMPONENTS == 2u { (*sums)[1] += curvatures * (q[q_start + MODES + mode] * f32(n < stop)); }
}

// Sums the spectra of A, B and C from the modes of each order.
fn radial_synthesis(thread: u32, q_start: u32) {
    for (var item = thread; item < 2u * TERMS * PACKS; item += THREADS) {
        let m = item / PACKS;
        let pack = item % PACKS;
        let stop = order_index[m + 1u];
        var sums = array<mat3x4f, 2>();
        for (var n = order_index[m]; n < stop; n += 4u) {
            add_mode(&sums, n, stop, pack, q_start);
            add_mode(&sums, n + 1u, stop, pack, q_start);
            add_mode(&sums, n + 2u, stop, pack, q_start);
            add_mode(&sums, n + 3u, stop, pack, q_start);
        }
        store_spectra(spectrum_row(m) + pack, sums[0]);
        if COMPONENTS == 2u { store_spectra(spectrum_row(m) + 2u * TERMS * PACKS + pack, sums[1]); }
    }
}

// Returns the sum at one point of terms j to j + 3 of one symmetry class. `field` is which of the
// three spectra. The third is the twist, which has angular factors of its own.
fn sum_terms_of_class(field: u32, symmetry: u32, j: u32, point: u32) -> vec4f {
    let factors = FOURIER + (((field / 2u) * CLASSES + symmetry) * (TERMS / 4u) + j / 4u) * ANGLES;
    let x = load_four_rows(
        SPECTRA, field * SPECTRUM_SIZE + (symmetry * TERMS + j) * PACKS + point % PACKS,
    );
    return x * matrices[factors + point / PACKS];
}

// Returns the sum at one point of terms j to j + 3, with a column for each symmetry class.
fn sum_terms(field: u32, j: u32, point: u32) -> mat4x4f {
    var x = mat4x4f(
        sum_terms_of_class(field, 0u, j, point), sum_terms_of_class(field, 1u, j, point),
        vec4f(), vec4f(),
    );
    if COMPONENTS == 2u {
        x[2] = sum_terms_of_class(field, 2u, j, point);
        x[3] = sum_terms_of_class(field, 3u, j, point);
    }
    return x;
}

// Returns the sum of one spectrum at one point, with a column for each symmetry class.
fn angular_synthesis(field: u32, point: u32) -> mat4x4f {
    var sums = mat4x4f();
    for (var j = 0u; j < no_unroll(TERMS); j += 4u) { sums += sum_terms(field, j, point); }
    return sums;
}

// Transforms `count` grid fields, from GRID on, to the spectra from `first` on, wrapping round
// after the third. Each invocation sums a tile of four radii by four terms.
fn angular_analysis(thread: u32, first: u32, count: u32) {
    let tiles = CLASSES * TERMS / 4u;
    for (var item = thread; item < count * tiles * PACKS; item += THREADS) {
        let tile = item / PACKS;
        let field = (first + tile / tiles) % 3u;
        let factors = FOURIER + ((field / 2u) * tiles + tile % tiles) * ANGLES;
        let column = tile / (TERMS / 4u) * POINTS + item % PACKS;
        var sums = mat4x4f();
        for (var angle = 0u; angle < no_unroll(ANGLES); angle += 4u) {
            let x = load_four_rows(GRID, column + angle * PACKS);
            sums += x * transpose(matrix_tile(factors + angle, 1u));
        }
        let row = field * SPECTRUM_SIZE + 4u * (tile % tiles) * PACKS + item % PACKS;
        store(SPECTRA, row, sums[0]);
        store(SPECTRA, row + PACKS, sums[1]);
        store(SPECTRA, row + 2u * PACKS, sums[2]);
        store(SPECTRA, row + 3u * PACKS, sums[3]);
    }
}

// Returns one pack of K's share of F, with a column for each component. `item` is the order and the
// pack of F. With only one component, the second column repeats the first.
fn airy_share(item: u32, pack: u32) -> mat2x4f {
    let m = item / PACKS;
    let source = min(pack, PACKS - 1u);
    let G = matrix_tile(GREENS + 4u * (m * PACKS + source) * PACKS + item % PACKS, PACKS);
    let K = mat2x4f(
        load(SPECTRA, spectrum_row(m) + source),
        load(SPECTRA, spectrum_row(m) + SPECTRUM_SIZE - 2u * TERMS * PACKS + source),
    );
    return G * (K * f32(pack < PACKS));
}

// Sets the second spectrum to that of the Airy function F, from that of K in the first.
fn solve_airy(thread: u32) {
    for (var item = thread; item < ORDERS * PACKS; item += THREADS) {
        var F = mat2x4f();
        for (var pack = 0u; pack < no_unroll(PACKS); pack += 4u) {
            F += airy_share(item, pack) + airy_share(item, pack + 1u);
            F += airy_share(item, pack + 2u) + airy_share(item, pack + 3u);
        }
        let row = SPECTRUM_SIZE + spectrum_row(item / PACKS) + item % PACKS;
        store(SPECTRA, row, F[0]);
        if COMPONENTS == 2u { store(SPECTRA, row + 2u * TERMS * PACKS, F[1]); }
    }
}

// Returns the sum of a mode's A, B and C, each times its own spectrum, at one pack.
fn contract(curvatures: mat3x4f, row: u32) -> vec4f {
    return curvatures[0] * load(SPECTRA, row) + curvatures[1] * load(SPECTRA, row + SPECTRUM_SIZE)
        + curvatures[2] * load(SPECTRA, row + 2u * SPECTRUM_SIZE);
}

// Returns one pack's share of the force on radial mode n, with a column for each component.
fn force_share(n: u32, row: u32, pack: u32) -> mat2x4f {
    let source = min(pack, PACKS - 1u);
    let curvatures = mode_curvatures(CURVATURES_BY_PACK + source * MODES + n, PACKS * MODES);
    let sine_row = row + SPECTRUM_SIZE - 2u * TERMS * PACKS;
    return mat2x4f(contract(curvatures, row + source), contract(curvatures, sine_row + source))
        * f32(pack < PACKS);
}

// Returns the nonlinear force on each component of radial mode n: the projection of the three
// spectra onto the mode's A, B and C, plus Λ q, which cancels a dome's linear part.
fn modal_force(n: u32, q_start: u32) -> vec2f {
    let m = order_index[2u * TERMS + 1u + n];
    var sums = mat2x4f();
    for (var pack = 0u; pack < no_unroll(PACKS); pack += 4u) {
        sums += force_share(n, spectrum_row(m), pack) + force_share(n, spectrum_row(m), pack + 1u);
        sums += force_share(n, spectrum_row(m), pack + 2u)
            + force_share(n, spectrum_row(m), pack + 3u);
    }
    var f = vec4f(1.0) * sums;
    if MEMBRANE_COLUMNS > 0u {
        let first = q_start + order_index[m];
        let count = order_index[m + 1u] - order_index[m];
        for (var j = 0u; j < count; j++) {
            let coordinates = vec2f(q[first + j], q[first + j + DOFS - MODES]);
            f += coefficients[4u * DOFS + j * MODES + n] * coordinates;
        }
    }
    return f;
}
