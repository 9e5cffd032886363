// Water takes red first. Overhead the sky shows through Snell's window, and outside that the surface mirrors the depths.

uniform vec3 u_water_color;
uniform float u_murk;  // Halvings per metre.
uniform float u_surface;  // Its height over the eye.

#ifdef FRAGMENT
void main() {
    vec3 direction = normalize(v_direction);
    float to_solid = length(v_direction) / max(nearness_at(v_screen), 1e-4);
    float to_surface = u_surface / max(direction.y, 1e-4);
    float metres = min(min(to_solid, to_surface), 500.0);
    vec3 point = direction * metres;
    vec2 place = (point.xz + u_place.xz) / 32.0;
    vec2 ripple = finest_noise_at(place + u_seconds * vec2(1.0 / 128.0, 1.0 / 256.0)).rg - finest_noise_at(place.yx - u_seconds / 128.0).gr;

    vec3 shows = exp2(-metres * u_murk * vec3(0.8, 0.33, 0.3));
    vec3 glow = u_water_color * u_level_light * (1.7 + 1.3 * direction.y) * exp2(-0.15 * u_surface * u_murk);
    if (to_surface < to_solid) {
        float window = smoothstep(0.52, 0.7, direction.y + dot(ripple, vec2(0.22)));
        glow *= 1.0 + 2.5 * shows.g * (ripple.x + 0.25);
        shows *= window;
    } else {
        // Ripples gather the sun into a net of lines.
        float caustic = max(1.0 - 9.0 * abs(ripple.x), 0.0);
        shows *= (0.78 + 0.22 * caustic * caustic) * exp2(-(u_surface - point.y) * u_murk * vec3(0.3, 0.1, 0.09));
        glow += u_key_light * vec3(0.3, 0.5, 0.45) * (0.12 * caustic * caustic * shows.g);
    }
#if ADDS
    o_color = vec4(tone_mapped(max(glow, 0.0)) * (1.0 - shows) + (dither() - 0.5) / 255.0, 0.0);
#else
    o_color = vec4(shows, 1.0);
#endif
}
#endif
