// Clumps of grass. Each is lit as the ground under it is, and sinks into it at a distance of its own, so no ring shows.

VARYING vec3 v_color;
VARYING vec2 v_uv;

#ifdef VERTEX
// From 0 to 1. Gusts roll downwind in bands. Each rate repeats with the clock and the period.
float gust_at(vec2 place) {
    float front = sin(dot(place, vec2(0.39270, 0.29452)) - u_seconds * 1.96350 + 1.6 * sin(dot(place, vec2(-0.09817, 0.14726)) + u_seconds * 0.19635));
    return 0.25 * (front + 1.0) * (front + 1.0);
}

void main() {
    vec3 foot = place_vertex().position;
    float metres = length(foot) + 1e-6;
    float size = clamp((second_uv.y - metres) / (0.35 * second_uv.y), 0.0, 1.0);
    float lot = fract(second_uv.x * 977.0);
    float height = second_uv.x * size;
    // Far clumps are few, and so wider.
    float width = (0.2 + 1.25 * second_uv.x) * (1.0 + metres / 40.0) * min(size * 4.0, 1.0);
    float is_tip = 1.0 - uv.y;
    float gust = gust_at(foot.xz + u_place.xz) * min(u_wind, 2.5);

    vec2 away = normalize(foot.xz + vec2(0.0, 1e-6));
    vec2 offset = vec2(-away.y, away.x) * (uv.x - 0.5) * width;
    // Seen from above, a card leans back to stay in view.
    vec2 lean = away * (-0.55 * foot.y / metres) + vec2(0.8, 0.6) * (0.38 * gust + 0.05 * u_wind * sin(u_seconds * 4.71239 + lot * 40.0));
    offset += lean * (height * is_tip);
    float rise = height * is_tip * inversesqrt(1.0 + 0.6 * dot(lean, lean)) - dot(normal.xz, offset) / normal.y - 0.02;
    vec3 place = foot + vec3(offset.x, rise, offset.y);
    gl_Position = u_to_clip * vec4(place, 1.0);
    v_uv = texture_place(vec2(lot < 0.5 ? uv.x : 1.0 - uv.x, uv.y), sqrt(width * height) * u_focal / metres + 1e-3);

    // Bent blades show their paler side, and tips glow against the sun.
    vec3 albedo = color.rgb * color.rgb * (1.0 - 0.3 * u_wetness) * (1.0 + is_tip * (0.3 * gust + 0.35 * lot - 0.1) * vec3(1.2, 1.0, 1.5));
    float through = max(dot(foot, u_key_direction) / metres, 0.0);
    float sun = color.a * unclouded(place) * unshadowed(shadow_place(place), vec3(0.0), metres);
    vec3 light = u_key_light * (sun * (max(dot(normal, u_key_direction), 0.0) + 0.5 * is_tip * through * through)) + ambient_light(normal) * 0.92;
    light = albedo * (light + lamplight(place, normal));
    v_color = 2.0 * tone_mapped(hazed(light, foot / metres, clearness(place, metres)));
}
#else
void main() {
    vec4 texel = texel_at(v_uv);
    if (texel.a < 0.5) discard;
    o_color = vec4(v_color * texel.rgb, 1.0);
}
#endif
