uniform sampler2D u_source;
uniform vec2 u_sun_place;

#ifdef FRAGMENT
// The mean of four filtered reads, so many of the source's pixels out.
vec4 blurred(float pixels) {
    vec2 step = pixels / vec2(textureSize(u_source, 0));
    return 0.25 * (textureLod(u_source, v_screen + step, 0.0) + textureLod(u_source, v_screen - step, 0.0)
        + textureLod(u_source, v_screen + vec2(step.x, -step.y), 0.0) + textureLod(u_source, v_screen - vec2(step.x, -step.y), 0.0));
}

void main() {
#if STEP == 0
    // At night the eye is dazzled by much less.
    vec3 light = light_of(blurred(1.0).rgb);
    float threshold = min(0.2 + 0.6 * u_level_light.g, 1.1);
    float brightness = dot(light, LUMA);
    float is_sky = step(nearness_at(v_screen), 1e-5);
    float sunward = max(dot(normalize(v_direction), u_sun) * 8.0 - 7.0, 0.0);
    o_color = vec4(light * (max(brightness - threshold, 0.0) / (brightness + 1e-4)), is_sky * sunward * sunward * min(brightness, 2.0));
#elif STEP == 1
    o_color = blurred(1.0);
#elif STEP == 2
    const int READS = 28;
    vec2 stride = (u_sun_place - v_screen) / float(READS);
    float sum = 0.0;
    for (int read = 0; read < READS; read++) {
        sum += textureLod(u_source, v_screen + stride * (float(read) + dither()), 0.0).a;
    }
    float sunward = max(dot(normalize(v_direction), u_sun), 0.0);
    float is_ahead = smoothstep(0.3, 0.7, (u_to_clip * vec4(u_sun, 0.0)).w);
    o_color = vec4(u_key_light * (1.7 * sum / float(READS) * pow(sunward, 9.0) * is_ahead), 0.0);
#else
    vec3 glow = textureLod(u_source, v_screen, 0.0).rgb * 0.13;
    o_color = vec4(glow / (1.0 + glow) + (dither() - 0.5) / 255.0 * min(glow * 255.0, 1.0), 0.0);
#endif
}
#endif
