// Reads what atlas.rs lays out. The columns of an `atlas`, with sizes as shares of the whole, are:
// 0. the first level's pixels, less any oversampling; how many times smaller the last level is
// 1. the first level's size; the borders between two bands
// 2. the first level's corner, with twice the height of all its bands added; the number of bands
//
// Each step waits on the one before, so as many as can be are done in integers: a float's bits grow
// as its logarithm does, 2^21 of them to each quarter of a level.

// Where `uv`, from 0 to 1, lies in the picture to use if a step on screen crosses `bits` pixels, as a float.
vec2 atlas_place(mat3 atlas, int bits, float band, bool blends, vec2 uv) {
    bits = clamp(bits - 0x3f800000 + (blends ? 3 << 19 : 1 << 22), 0, floatBitsToInt(atlas[0].z) - 0x3f800000);
    vec2 size = intBitsToFloat(floatBitsToInt(atlas[1].xy) - (bits & 0x7f800000));
    float bands_above = blends ? float(bits >> 21) : float(bits >> 23) * atlas[2].z + band;
    uv.y = uv.y - 2.0 * atlas[2].z + (blends ? float(bits >> 21 & 3) : band);
    return size * uv + vec2(atlas[2].x, atlas[2].y + bands_above * atlas[1].z);
}
