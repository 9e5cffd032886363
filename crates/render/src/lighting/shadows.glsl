uniform sampler2DShadow u_shadow_map;
uniform mat4 u_to_shadow;  // Into the widest cascade.
uniform float u_shadow_range;
uniform mat4 u_cascades;  // A column for each: the shift and scale from the widest to it.
uniform vec4 u_cascade_ends;  // Metres from the eye.

vec3 shadow_place(vec3 position) {
    return (u_to_shadow * vec4(position, 1.0)).xyz;
}

// A step off the surface of a pixel or two, in any cascade. It keeps the surface from shadowing itself.
vec3 shadow_bias(vec3 normal) {
    return mat3(u_to_shadow) * ((normal + u_key_direction) * (u_shadow_range * 0.003));
}

#if CASCADED
float unshadowed_in(vec4 cascade, vec3 place, vec3 bias) {
    return textureLod(u_shadow_map, (place * cascade.w + cascade.xyz + bias) * vec3(0.5, 0.5, 1.0), 0.0);
}

float unshadowed(vec3 place, vec3 bias, float metres) {
    vec4 is_past = step(u_cascade_ends, vec4(metres));
    vec4 is_in = vec4(1.0, is_past.xyz) - is_past;
    float own = unshadowed_in(u_cascades * is_in, place, bias);
    float next = unshadowed_in(u_cascades * vec4(0.0, is_in.xyz), place, bias);
    float onward = smoothstep(0.72 / 0.86, 1.0, metres / dot(u_cascade_ends, is_in));
    return mix(1.0, mix(own, next, onward), shadow_reach(metres));
}
#else
float unshadowed(vec3 place, vec3 bias, float metres) {
    return mix(1.0, textureLod(u_shadow_map, place + bias, 0.0), shadow_reach(metres));
}
#endif
