// What a material can use, whichever of the parts before this one are there.
//
// DAYLIT: all of daylight.glsl, the noise, and these:
//   vec3 shadow_place(vec3 position), which may be interpolated
//   vec3 shadow_bias(vec3 normal), for a surface that casts shadows itself
//   float unshadowed(vec3 place, vec3 bias, float metres)
//   float unclouded(vec3 position)
//   vec3 mirrored_in_water(vec3 direction, float height)
//   vec3 lamplight(vec3 position, vec3 normal)
//   vec3 on_screen(vec3 light, vec3 position, float metres, float sun, float height)
// LIT_BY_NODES:
//   vec3 node_light(vec3 position, vec3 normal)

#if !SHADOWED
#define shadow_place(position) vec3(0.0)
#define shadow_bias(normal) vec3(0.0)
#define unshadowed(place, bias, metres) 1.0
#endif

#if !LAMPLIT
#define lamplight(position, normal) vec3(0.0)
#endif

#if CLOUDED
// The share of the key light that gets past the clouds.
float unclouded(vec3 position) {
    const float PERIOD = 11000.0;
    float cloud = finest_noise_at(u_cloud_place.xy + position.xz * (1.0 / PERIOD) + position.y * u_cloud_place.zw).b;
    return 1.0 - 0.68 * clamp(cloud * u_cloud_shade.x + u_cloud_shade.y, 0.0, 1.0);
}
#else
#define unclouded(position) 1.0
#endif

#if DAYLIT && defined(FRAGMENT)
// The light that leaves a surface as it reaches the screen, through any sea and air that is so `clear`. `sun` is the
// share of it that gets past the hills and the clouds, and `height` is from the eye's.
vec3 through_air(vec3 light, vec3 position, float metres, float clear, float sun, float height) {
    vec3 direction = position / metres;
#if BY_SEA
    float depth = u_sea_level + swash(position) - height;
    // The shore is dark where waves have wetted it.
    light *= 1.0 - 0.42 * clamp((u_sea_level - height) * 7.0 + 2.6, 0.0, 1.0);
    // The bed drops away at the map's edge, to meet the open sea.
    float open_sea = 1.0 - inland(position);
    vec3 wet = through_sea(light, direction, max(depth, 0.0) * (1.0 + 40.0 * open_sea * open_sea), max(sun, open_sea));
    return tone_mapped(depth > 0.0 ? wet : hazed(light, direction, clear));
#else
    return tone_mapped(hazed(light, direction, clear));
#endif
}

vec3 on_screen(vec3 light, vec3 position, float metres, float sun, float height) {
    return through_air(light, position, metres, clearness(position, metres), sun, height);
}
#endif
