// A pixel is shaded by how far it lies behind the middle of each pair of points on opposite sides of it. That is nothing
// on any plane, so no normal is needed (after Loos and Sloan, "Volumetric Obscurance", 2010).

uniform sampler2D u_openness;
uniform float u_water_level;  // From the eye's.

#ifdef FRAGMENT
#if APPLIES
void main() {
    // Four reads at the corners of pixels take the mean of 4 x 4, which is one whole tile of turns.
    vec2 size = vec2(textureSize(u_openness, 0));
    vec2 middle = round(v_screen * size);
    float open = 0.0;
    for (int corner = 0; corner < 4; corner++) {
        open += textureLod(u_openness, (middle + vec2(corner & 1, corner >> 1) * 2.0 - 1.0) / size, 0.0).r;
    }
    o_color = vec4(vec3(open * 0.25), 1.0);
}
#else
void main() {
    const int PAIRS = 5;
    const float RANGE = 260.0;
    vec2 pixel = 0.5 / u_half_picture;
    // Depth is read at whole pixels, so a pair must be at whole pixels too.
    vec2 middle = (floor(gl_FragCoord.xy) * 2.0 + 0.5) * pixel;
    float metres = 1.0 / max(nearness_at(middle), 1e-6);
    float radius = 0.55 + 0.03 * metres;
    float pixels = min(radius * u_focal / metres, 0.09 * u_focal);
    ivec2 tile = ivec2(gl_FragCoord.xy) & 3;
    float turn = float((tile.x * 4 + tile.y) * 7 & 15) / 16.0;
    float shade = 0.0;
    for (int pair = 0; pair < PAIRS; pair++) {
        float angle = (float(pair) * 0.381966 + turn) * 6.2831853;
        vec2 step = round(vec2(cos(angle), sin(angle)) * (pixels * (float(pair) + 0.3 + turn * 0.7) / float(PAIRS))) * pixel;
        vec2 pair_nearness = max(vec2(nearness_at(middle + step), nearness_at(middle - step)), 1e-6);
        float behind = (metres - 2.0 / (pair_nearness.x + pair_nearness.y)) / radius;
        // Ground that is seen at a glance is deep on the screen, and the least dip in it would count.
        behind /= 1.0 + 0.35 * abs(1.0 / pair_nearness.x - 1.0 / pair_nearness.y) / radius;
        // What is far in front only passes before it.
        float gap = (metres - 1.0 / max(pair_nearness.x, pair_nearness.y)) / radius;
        bool is_inside = all(lessThan(abs(middle - 0.5) + abs(step), vec2(0.5)));
        shade += is_inside ? clamp(behind * 2.2 - 0.06, 0.0, 1.0) * clamp(1.6 - 0.22 * gap, 0.0, 1.0) : 0.0;
    }
    vec3 position = v_direction * metres;
    shade *= clamp(2.0 - 2.0 * metres / RANGE, 0.0, 1.0) * step(u_water_level, position.y) * clearness(position, metres);
    o_color = vec4(1.0 - 0.5 * shade / float(PAIRS));
}
#endif
#endif
