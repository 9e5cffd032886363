// All of the sky that is soft. Alpha is the share of the sun's disc or a star that would show.

uniform float u_night, u_mist_overhead;
uniform vec3 u_belt;

#ifdef FRAGMENT
void main() {
    vec3 direction = normalize(v_direction);
    float belt = max(direction.y, 0.0) * (1.0 - direction.y) * (1.0 - direction.y) * 6.75;
    vec3 color = max(sky_color(direction) + u_belt * (belt * belt * (0.8 + 0.5 * dot(direction, u_sun))), 0.0);
    float halo = max(dot(direction, u_key_direction) * 12.0 - 11.0, 0.0);
    halo *= halo;
    halo *= halo;
    halo *= halo;
    color += u_key_light * (halo * (0.06 + 0.3 * halo * halo * halo) * step(0.0, direction.y));

    float cover = 0.0;
#if HAS_CLOUDS
    vec3 drawn = cloud_along(direction);
    vec3 cloud = (u_skylight * 0.7 + u_horizon * 0.25) * drawn.y + u_key_light * (drawn.x * (0.8 + 1.2 * halo));
    float low = 1.0 - smoothstep(0.0, 0.2, direction.y);
    cover = drawn.z * (1.0 - low * low);
    // The night's light on the ground is brighter than life, so that one can see to walk.
    color = mix(color, cloud * (1.0 - 0.7 * u_night), cover);
#endif
    float clear = exp2(-u_mist_overhead / max(direction.y, 0.004));
    o_color = vec4(tone_mapped(mix(haze_color(direction), color, clear)) + (dither() - 0.5) / 255.0, (1.0 - cover) * clear);
}
#endif
