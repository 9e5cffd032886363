#ifndef READS_ATLASES
#define READS_ATLASES
// Reads what atlas.rs lays out. The columns of an `atlas`, with sizes as shares of the whole, are:
// 0. the first level's pixels, less any oversampling; how many times smaller the last level is
// 1. the first level's size; the borders between two bands
// 2. the first level's corner, with twice the height of all its bands added; the number of bands
//
// Each step waits on the one before, so as many as can be are done in integers: a float's bits grow
// as its logarithm does, 2^21 of them to each quarter of a level.

// Where `uv`, from 0 to 1, lies in the picture to use if a step on screen crosses so many `texels`.
vec2 atlas_place(mat3 atlas, float texels, float band, bool blends, vec2 uv) {
    int bits = floatBitsToInt(texels) - 0x3f800000 + (blends ? 3 << 19 : 1 << 22);
    bits = clamp(bits, 0, floatBitsToInt(atlas[0].z) - 0x3f800000);
    vec2 size = intBitsToFloat(floatBitsToInt(atlas[1].xy) - (bits & 0x7f800000));
    float bands_above = blends ? float(bits >> 21) : float(bits >> 23) * atlas[2].z + band;
    uv.y = uv.y - 2.0 * atlas[2].z + (blends ? float(bits >> 21 & 3) : band);
    return size * uv + vec2(atlas[2].x, atlas[2].y + bands_above * atlas[1].z);
}

#ifdef FRAGMENT
float longest_step(vec2 across, vec2 up) {
    ivec2 steps = max(floatBitsToInt(abs(across)), floatBitsToInt(abs(up)));
    return intBitsToFloat(max(steps.x, steps.y));
}

vec2 in_atlas(mat3 atlas, vec2 uv, bool blends, bool repeats) {
    vec2 texels = uv * atlas[0].xy;
    return atlas_place(atlas, longest_step(dFdx(texels), dFdy(texels)), 0.0, blends, repeats ? uv - floor(uv) : clamp(uv, 0.0, 1.0));
}

// For square images that repeat, a band each.
vec2 in_band(mat3 atlas, vec2 uv, float band, float footprint) {
    return atlas_place(atlas, footprint * atlas[0].x, band, false, uv - floor(uv));
}
#endif
#endif
