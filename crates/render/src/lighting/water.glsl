uniform vec3 u_sea_color;
uniform float u_sea_murk;  // Halvings per metre.
uniform float u_sea_level;  // From the eye's.

#ifdef FRAGMENT
// What shows along `direction` when `bed` lies `depth` metres under the surface, with the haze before it.
vec3 through_sea(vec3 bed, vec3 direction, float depth, float sun) {
    vec3 on_surface = mix(u_skylight, u_level_light, sun);
    float down = max(-direction.y, 1e-4);
    float metres = max(-u_sea_level, 0.0) / down;
    vec2 place = (direction.xz * metres + u_place.xz) / 32.0;
    // Two sheets of ripples drift against each other. Far off they blur into a sheen.
    Footprint footprint = footprint_of(dFdx(place), dFdy(place));
    vec2 ripple = noise_within(place + u_seconds * vec2(1.0 / 128.0, 1.0 / 256.0), footprint).rg
        - noise_within(place.yx * vec2(1.0 / 32.0, 1.0 / 16.0) - u_seconds / 2048.0, footprint / 20.0).gr;
    vec3 normal = normalize(vec3(ripple.x, 5.0 - u_wind, ripple.y));
    vec3 mirrored = reflect(direction, normal);
    mirrored.y = abs(mirrored.y) + 0.06;
    float grazing = 1.0 - clamp(-dot(direction, normal) + 0.04, 0.0, 1.0);
    float fresnel = 0.02 + 0.8 * grazing * grazing * grazing * grazing * grazing;
    vec3 off_sun = (mirrored * inversesqrt(dot(mirrored, mirrored)) - u_key_direction) * vec3(14.0, 5.0, 14.0);
    float glint = 1.0 / (1.0 + dot(off_sun, off_sun));

    // Red is lost first. Refraction keeps the path short even at a glance.
    vec3 shows = exp2(-depth * u_sea_murk * (1.0 + 1.0 / (0.6 + 0.4 * down)) * vec3(2.2, 0.75, 0.65));
    float shore = clamp(depth * 6.0, 0.0, 1.0);
    vec3 color = mix(mix(u_sea_color * on_surface, bed, shows), sky_color(mirrored), fresnel * shore);
    color += u_key_light * (glint * glint * sun * shore * (0.3 + 3.0 * fresnel));
    float foam = clamp(1.0 - abs(depth * 9.0 - 0.9 + ripple.x * 3.0 + 0.4 * sin(u_seconds * 0.98175)), 0.0, 1.0) * shore;
    color = mix(color, 0.5 * on_surface, foam * 0.5);
    return mix(haze_color(direction), color, clearness(metres));
}

// What an eye under the surface sees of `color`, `metres` away.
vec3 from_under_sea(vec3 color, float metres) {
    return mix(u_sea_color * u_level_light, color, exp2(-metres * u_sea_murk * vec3(1.1, 0.4, 0.35)));
}
#endif
