// A road. Its edges and lines are worked out for each pixel from its distance across, so they are crisp at the feet
// and fade evenly where they are thinner than a pixel.

#ifdef FRAGMENT
// The share of a pixel, `blur` wide, that lies within `half_width` of 0.
float within(float at, float half_width, float blur) {
    return (clamp(at + 0.5 * blur, -half_width, half_width) - clamp(at - 0.5 * blur, -half_width, half_width)) / blur;
}

// From about -1 to 1, with features a few metres apart. It repeats every 16 m, as the origins of meshes do.
float waver(vec2 place) {
    vec4 wave = abs(fract(place.xyxy * (vec4(3.0, 2.0, -5.0, 7.0) / 16.0) + place.yxyx * (vec4(1.0, -1.0, 4.0, 3.0) / 16.0)) - 0.5);
    return dot(wave, vec4(2.6, 2.6, 1.4, 1.4)) - 2.0;
}

void main() {
    float across = v_uv.x, half_width = v_second_uv.x;
    vec2 blur = max(fwidth(v_uv), 1e-4);
    float grain = texel_at(v_local * 0.5).g * 2.0 - 1.0;
    float patchy = waver(v_local);
    // Wheels run in two bands, or on a wide road in four.
    float lane = half_width > 2.4 ? abs(abs(across) - 0.5 * half_width) : abs(across);
    float is_open = clamp(v_second_uv.y * 0.7, 0.0, 1.0) * step(1.1, half_width);
    float rut = clamp(1.3 - abs(lane - 0.75) * 3.2, 0.0, 1.0) * is_open * clamp(1.5 - blur.x * 3.0, 0.0, 1.0);

#if SEALED
    vec3 color = u_color.rgb * (1.0 + 0.3 * grain + 0.035 * patchy - 0.05 * rut);
    float alpha = within(across, half_width + 0.03 * grain + 0.012 * patchy, blur.x + 0.01);
    float edge_lines = within(abs(across) - half_width + 0.28, 0.06, blur.x);
    float dashes = mix(within(fract(v_uv.y) - 0.5, 0.18, blur.y), 0.36, min(blur.y * 2.0, 1.0));
    float centre_line = within(across, 0.06, blur.x) * dashes * step(2.4, half_width);
    float paint = (edge_lines + centre_line) * clamp(v_second_uv.y * 8.0, 0.0, 1.0) * step(1.4, half_width);
    color = mix(color, vec3(0.84, 0.83, 0.79), paint * clamp(0.9 + 0.5 * grain, 0.0, 1.0));
#else
    vec3 color = u_color.rgb * (1.0 + 0.75 * grain * (1.0 - 0.45 * rut) + 0.04 * patchy + 0.09 * rut);
    float ragged = min(half_width, 1.0) * (0.1 * patchy + 0.3 * grain);
    float alpha = within(across, half_width + ragged - 0.06, blur.x + 0.22);
#if GRASSY
    alpha *= 1.0 - is_open * clamp(0.75 + 0.3 * patchy - grain - lane * 2.2, 0.0, 0.8);
#endif
#endif

    vec3 normal = normalize(v_normal);
#if DAYLIT
    float metres = length(v_position);
    float sun = v_sun * unclouded(v_position) * unshadowed(shadow_place(v_position), shadow_bias(normal), metres);
    vec3 light = u_key_light * (max(dot(normal, u_key_direction), 0.0) * sun) + ambient_light(normal);
    light = color * color * (1.0 - 0.45 * u_wetness) * (light + lamplight(v_position, normal));
    // A wet road shines at a glance, and most in its ruts.
    float glance = 1.0 + dot(v_position, normal) / metres;
    glance *= glance;
    light = mix(light, u_horizon, u_wetness * min(glance * glance, 1.0) * (0.22 + 0.2 * rut + 0.08 * patchy));
    color = on_screen(light, v_position, metres, v_sun, v_position.y);
#elif LIT_BY_NODES
    color *= min(node_light(v_position, normal), 1.0);
#endif
    o_color = vec4(fogged(color, v_position), alpha * u_color.a);
}
#endif
