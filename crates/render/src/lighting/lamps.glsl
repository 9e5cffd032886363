struct Lamp {
    vec3 position;
    float falloff;  // 1 / range^2
    vec3 color;
    float cutoff;  // 1 / reach^2
    vec3 cone_axis;  // The way to the lamp, dotted with this and offset, is 0 at the cone's edge and 1 well inside.
    float cone_offset;
};

layout(std140) uniform Lamps {
    Lamp u_lamps[64];
};
uniform uvec2 u_lamp_set;  // A bit for each lamp that reaches this draw.

// Takes a lamp out of `lamps`, and gives its light on a surface that faces it.
vec3 next_lamp(inout uvec2 lamps, vec3 position, out vec3 towards) {
    bool is_low = lamps.x != 0u;
    uint bits = is_low ? lamps.x : lamps.y;
    uint lowest = bits & (~bits + 1u);
    lamps ^= is_low ? uvec2(lowest, 0u) : uvec2(0u, lowest);
    // A float's exponent is its logarithm.
    Lamp lamp = u_lamps[((floatBitsToInt(float(lowest)) >> 23) - (is_low ? 127 : 127 - 32)) & 63];

    vec3 way = lamp.position - position;
    float squared = dot(way, way) + 1e-6;
    towards = way * inversesqrt(squared);
    // Karis' window takes it to nothing at its reach.
    float window = max(1.0 - squared * lamp.cutoff * squared * lamp.cutoff, 0.0);
    float cone = clamp(dot(towards, lamp.cone_axis) + lamp.cone_offset, 0.0, 1.0);
    return lamp.color * (window * window * cone * cone / (1.0 + squared * lamp.falloff));
}

vec3 lamplight(vec3 position, vec3 normal) {
    vec3 sum = vec3(0.0);
    for (uvec2 lamps = u_lamp_set; lamps != uvec2(0u);) {
        vec3 towards;
        vec3 light = next_lamp(lamps, position, towards);
        sum += light * max(dot(normal, towards), 0.0);
    }
    return sum;
}
