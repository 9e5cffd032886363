// Reads what atlas.rs lays out. The columns of an `atlas`, with sizes as shares of the whole, are:
// 0. the first level's pixels, less any oversampling; how many times smaller the last level is
// 1. the first level's size; the borders between two levels
// 2. the first level's corner, with twice its height added; the distance between bands
//
// Each step waits on the one before, so as many as can be are done in integers: a float's bits grow
// as its logarithm does, 2^21 of them to each quarter of a level.

// The corner and size of the picture to use where a step on screen crosses `bits` pixels, as a float.
vec4 atlas_level(mat3 atlas, int bits, float band, bool blends) {
    bits = clamp(bits - 0x3f800000 + (blends ? 3 << 19 : 1 << 22), 0, floatBitsToInt(atlas[0].z) - 0x3f800000);
    vec2 size = intBitsToFloat(floatBitsToInt(atlas[1].xy) - (bits & 0x7f800000));
    band = blends ? float(bits >> 21 & 3) : band;
    return vec4(atlas[2].xy + vec2(0.0, float(bits >> 23) * atlas[1].z - 2.0 * size.y + band * atlas[2].z), size);
}
