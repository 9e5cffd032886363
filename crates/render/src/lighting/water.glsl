uniform vec3 u_sea_color;
uniform float u_sea_murk;  // Halvings per metre.
uniform float u_sea_level;  // From the eye's.

#ifdef FRAGMENT
// From -1 to 1 and smooth, once for each unit. It is cheaper than a sine.
float wave(float phase) {
    float along = fract(phase) * 2.0 - 1.0;
    return 4.0 * along * (1.0 - abs(along));
}

// Metres by which waves run up the shore and back.
float swash(vec3 position) {
    return 0.07 * wave(u_seconds * 0.125 + dot(position.xz + u_place.xz, vec2(1.0 / 64.0, 1.0 / 128.0)));
}

// What shows along `direction` when `bed` lies `depth` metres under the surface, with the haze before it.
vec3 through_sea(vec3 bed, vec3 direction, float depth, float sun) {
    vec3 on_surface = mix(u_skylight, u_level_light, sun);
    float down = max(-direction.y, 1e-4);
    float metres = -u_sea_level / down;
    vec2 place = (direction.xz * metres + u_place.xz) / 32.0;
    // Two sheets of ripples drift against each other. Far off they blur into a sheen.
    Footprint footprint = footprint_of(dFdx(place), dFdy(place));
    vec4 fine = noise_within(place + u_seconds * vec2(1.0 / 128.0, 1.0 / 256.0), footprint) - 0.5;
    vec4 broad = noise_within(place.yx * vec2(1.0 / 32.0, 1.0 / 16.0) - u_seconds / 2048.0, footprint / 20.0) - 0.5;
    // Two trains of waves run with the wind, and the broad sheet breaks up their crests.
    float near = clamp(1.4 - metres / (down * u_focal * 3.5), 0.0, 1.0);
    float swell = wave(dot(place, vec2(2.0, 1.5)) - u_seconds * 0.3125 + broad.r * 2.5) * near;
    float chop = wave(dot(place, vec2(2.5, 6.0)) - u_seconds * 0.5 + broad.g * 4.0 + fine.b) * near * near;
    vec2 ripple = fine.rg - broad.gr * 0.6 + vec2(0.1, 0.075) * swell + vec2(0.03, 0.07) * chop;
    vec3 normal = normalize(vec3(ripple.x, 5.0 - u_wind, ripple.y));
    vec3 mirrored = reflect(direction, normal);
#if MIRRORED
    mirrored.y = abs(mirrored.y);
    // Each pixel holds many ripples, so the land in the mirror wavers much less than one of them would make it.
    vec3 steadied = mix(vec3(direction.x, down, direction.z), mirrored, 0.12 + 0.5 * down);
#else
    mirrored.y = abs(mirrored.y) + 0.06;
    vec3 steadied = mirrored;
#endif
    float grazing = 1.0 - clamp(-dot(direction, normal) + 0.04, 0.0, 1.0);
    float fresnel = 0.02 + 0.8 * grazing * grazing * grazing * grazing * grazing;
    vec3 off_sun = (mirrored * inversesqrt(dot(mirrored, mirrored)) - u_key_direction) * vec3(14.0, 5.0, 14.0);
    float glint = 1.0 / (1.0 + dot(off_sun, off_sun));

    // Red is lost first. Refraction keeps the path short even at a glance.
    vec3 shows = exp2(-depth * u_sea_murk * (1.0 + 1.0 / (0.6 + 0.4 * down)) * vec3(2.2, 0.75, 0.65));
    float shore = clamp(depth * 6.0, 0.0, 1.0);
    vec3 body = mix(u_sea_color * on_surface * (1.0 + 0.1 * swell + 0.5 * fine.r), bed, shows);
    vec3 color = mix(body, mirrored_in_water(steadied, u_sea_level), fresnel * shore);
    color += u_key_light * (glint * glint * sun * shore * (0.3 + 3.0 * fresnel));

    // Lines of surf roll in over the shallows and leave lace behind them, and a strong wind whitens the crests.
    float surf = 1.0 - fract(depth * 1.1 + u_seconds * 0.125 + broad.r * 1.6);
    float froth = max(surf * surf * clamp(1.1 - depth * 0.8, 0.0, 1.0), clamp(1.0 - depth * 5.0, 0.0, 1.0));
    froth = max(froth, ((swell + chop) * 0.1 + broad.a * 0.3) * max(u_wind - 1.0, 0.0));
    float foam = clamp((froth + fine.a * 1.1 + fine.g * 0.8 - 0.55) * 3.0, 0.0, 0.85) * min(froth * 5.0, 1.0) * min(depth * 40.0, 1.0);
    color = mix(color, 0.55 * on_surface, max(foam, 0.0));
    return hazed(color, direction, exp2(-metres * air_density(u_sea_level)));
}
#endif
