// What a material can use, whichever of the parts before this one are there.
//
// DAYLIT: all of daylight.glsl, the noise, and these:
//   vec3 shadow_place(vec3 position), which may be interpolated
//   vec3 shadow_bias(vec3 normal), for a surface that casts shadows itself
//   float unshadowed(vec3 place, vec3 bias, float metres)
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

#if DAYLIT && defined(FRAGMENT)
// The light that leaves a surface as it reaches the screen, through any sea and the air. `sun` is the share of it that
// gets past the hills, and `height` is from the eye's.
vec3 on_screen(vec3 light, vec3 position, float metres, float sun, float height) {
    vec3 direction = position / metres;
    vec3 seen = mix(haze_color(direction), light, clearness_on_land(position, metres));
#if BY_SEA
    float depth = u_sea_level - height;
    // The bed drops away at the map's edge, to meet the open sea.
    float open_sea = 1.0 - inland(position);
    vec3 wet = through_sea(light, direction, max(depth, 0.0) * (1.0 + 40.0 * open_sea * open_sea), max(sun, open_sea));
    seen = u_sea_level > 0.0 ? from_under_sea(light, metres) : depth > 0.0 ? wet : seen;
#endif
    return tone_mapped(seen);
}
#endif
