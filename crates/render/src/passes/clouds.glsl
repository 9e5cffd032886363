// Cumulus with flat undersides and heaped tops. A ray steps up through their layer, and is lit once, where it stops.

uniform vec2 u_overhead;
uniform float u_steps, u_cloud_height, u_cloud_edge;
uniform float u_cloud_pixel;  // Radians.

#if UNROLLED_STEPS
#define STEPS float(UNROLLED_STEPS)
#else
#define STEPS u_steps
#endif

#ifdef FRAGMENT
// The layer's depth, in periods of the noise.
const float DEPTH = 0.056;

// Over 0 inside a cloud. `point.y` runs from 0 to 1 up the layer, and the rest is in periods.
float heap(vec3 point, Footprint footprint) {
    return noise_within(point.xz, footprint).b - u_cloud_edge - point.y * (0.02 + 0.3 * point.y);
}

// The same, with billows.
float thickness(vec3 point, Footprint footprint) {
    // If they changed much from one step to the next, the steps would show as plates.
    vec2 shift = vec2(0.26, 0.17) * min(STEPS / 20.0, 1.0);
    float billows = noise_within(point.zx * 4.0 + point.y * shift, footprint * 4.0).b - 0.5;
    return heap(point, footprint) + billows * (0.17 + 0.16 * point.y);
}

// The shares of the key light and of the sky's that the cloud sends this way, and how much it covers.
vec3 cloud_along(vec3 direction) {
    // The layer bends down to the horizon.
    float climb = max(direction.y, 0.0) + 0.075;
    vec2 slant = direction.xz / climb;
    vec3 point = vec3(u_overhead.x + slant.x * u_cloud_height, 0.0, u_overhead.y + slant.y * u_cloud_height);
    // Near the horizon, a few steps would each cross a whole cloud. They climb faster there, and clouds look flatter.
    vec2 run = slant * DEPTH * min(1.0, 0.42 * STEPS * climb);
    vec3 stride = vec3(run.x, 1.0, run.y) / STEPS;
    float blur = u_cloud_height * u_cloud_pixel / climb * (0.5 + 0.3 / climb);
    Footprint footprint = footprint_of(vec2(blur, 0.0), vec2(0.0, blur));
    float opacity = 150.0 / (STEPS * (0.35 + climb));

    float clear = 1.0;
    float before = thickness(point, footprint);
    vec4 stop = vec4(point + stride, 1.0) * 1e-3;
    for (int step = 0; step < int(STEPS); step++) {
        float after = thickness(point + stride, footprint);
        // Thickness is taken to change evenly along a step, so that few steps leave no bands.
        float most = max(max(before, after), 0.0), least = max(min(before, after), 0.0);
        float inside = least > 0.0 ? 1.0 : most / (abs(after - before) + 1e-6);
        float stopped = clear * (1.0 - exp2(-opacity * inside * 0.5 * (most + least)));
        float entry = (before > 0.0 ? 0.0 : 1.0 - inside) + 0.15 * inside;
        stop += vec4(point + stride * entry, 1.0) * stopped;
        clear -= stopped;
        before = after;
        point += stride;
    }

    point = stop.xyz / stop.w;
    vec3 to_light = u_key_direction * vec3(DEPTH, 1.0, DEPTH);
    float near_shade = max(thickness(point + to_light * 0.1, footprint) + 0.03, 0.0);
    float far_shade = max(heap(point + to_light * 0.34, footprint * 2.0) + 0.03, 0.0);
    float sun = 0.07 + 0.93 * exp2(-15.0 * near_shade - 13.0 * far_shade);
    return vec3(sun, min(0.68 + 0.6 * point.y, 1.0) / (1.0 + 1.2 * near_shade), 1.0 - clear);
}
#endif
