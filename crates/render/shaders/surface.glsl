// What fragment shaders share: texture functions, fog and water.

out vec4 o_color;

vec2 in_atlas(mat3 atlas, vec2 uv, float band, bool blends, bool repeats) {
    vec2 pixels = uv * atlas[0].xy;
    ivec2 steps = max(floatBitsToInt(abs(dFdx(pixels))), floatBitsToInt(abs(dFdy(pixels))));
    return atlas_place(atlas, max(steps.x, steps.y), band, blends, repeats ? uv - floor(uv) : clamp(uv, 0.0, 1.0));
}

#if Textured
uniform sampler2D u_texture;
uniform vec3 u_blend_color;

#ifdef KNOWN_ATLAS
#define in_texture(uv) in_atlas(KNOWN_ATLAS, uv, 0.0, Blends > 0, Repeats > 0)
#elif Atlas && !LevelPerTree
uniform mat3 u_atlas;
#define in_texture(uv) in_atlas(u_atlas, uv, 0.0, Blends > 0, Repeats > 0)
#else
#define in_texture(uv) uv
#endif

vec4 textured(vec4 color, vec2 place) {
    vec4 texel = texture(u_texture, place);
#if !TextureAlpha
    texel.a = 1.0;
#elif Replace
    color.a = texel.a;
#elif !Decal
    color.a *= texel.a;
#endif
#if !TextureColor
#elif Replace
    color.rgb = texel.rgb;
#elif Decal
    color.rgb = mix(color.rgb, texel.rgb, texel.a);
#elif Blend
    color.rgb = mix(color.rgb, u_blend_color, texel.rgb);
#elif Add
    color.rgb = min(color.rgb + texel.rgb, 1.0);
#else
    color.rgb *= texel.rgb;
#endif
    return color;
}
#else
#define in_texture(uv) uv
#define textured(color, place) color
#endif

uniform float u_threshold;
uniform vec3 u_fog_color;
uniform vec2 u_fog;

#if LinearFog
#define fogged(color, position) mix(u_fog_color, color, clamp((u_fog.x - length(position)) * u_fog.y, 0.0, 1.0))
#elif ExponentialFog
#define fogged(color, position) mix(u_fog_color, color, min(exp(-u_fog.x * length(position)), 1.0))
#else
#define fogged(color, position) color
#endif

#if Daylit
uniform sampler2D u_noise;

#if NoiseAtlas
uniform mat3 u_noise_atlas;
#define noise_at(uv) texture(u_noise, in_atlas(u_noise_atlas, uv, 0.0, false, true))
#define finest_noise_at(uv) texture(u_noise, atlas_place(u_noise_atlas, 0, 0.0, false, fract(uv)))
#else
#define noise_at(uv) texture(u_noise, uv)
#define finest_noise_at(uv) textureLod(u_noise, uv, 0.0)
#endif

#if Water
uniform vec4 u_water;  // Its colour, and halvings per metre.
uniform float u_water_level;

// What shows along `direction` when `bed` lies `depth` metres under the surface, with the haze before it.
vec3 through_water(vec3 bed, vec3 direction, float depth, float sun) {
    vec3 deep = u_water.rgb * (u_skylight + u_sunlight * (max(u_sun.y, 0.0) * sun));
    float down = max(-direction.y, 1e-4);
    float metres = max(-u_water_level, 0.0) / down;
    vec2 place = (direction.xz * metres + u_place.xz) / 32.0;
    // Two sheets of ripples drift against each other. Far off they blur into a sheen.
    vec2 ripple = noise_at(place + u_seconds * vec2(1.0 / 128.0, 1.0 / 256.0)).rg
        - noise_at(place.yx * vec2(1.0 / 32.0, 1.0 / 16.0) - u_seconds / 2048.0).gr;
    vec3 normal = normalize(vec3(ripple.x, 5.0 - u_wind, ripple.y));
    vec3 mirrored = reflect(direction, normal);
    mirrored.y = abs(mirrored.y) + 0.06;
    float grazing = 1.0 - clamp(-dot(direction, normal) + 0.04, 0.0, 1.0);
    float fresnel = 0.02 + 0.8 * grazing * grazing * grazing * grazing * grazing;
    vec3 off_sun = (mirrored * inversesqrt(dot(mirrored, mirrored)) - u_sun) * vec3(14.0, 5.0, 14.0);
    float glint = 1.0 / (1.0 + dot(off_sun, off_sun));

    // Red is lost first. Refraction keeps the path short even at a glance.
    vec3 shows = exp2(-depth * u_water.a * (1.0 + 1.0 / (0.6 + 0.4 * down)) * vec3(2.2, 0.75, 0.65));
    float shore = clamp(depth * 6.0, 0.0, 1.0);
    vec3 color = mix(mix(deep, bed, shows), sky_color(mirrored), fresnel * shore) + u_sunlight * (glint * glint * sun * shore * (0.3 + 3.0 * fresnel));
    float foam = clamp(1.0 - abs(depth * 9.0 - 0.9 + ripple.x * 3.0 + 0.4 * sin(u_seconds * 0.98175)), 0.0, 1.0) * shore;
    color = mix(color, 0.5 * (u_skylight + u_sunlight * (max(u_sun.y, 0.0) * sun)), foam * 0.5);
    return mix(haze_color(direction), color, clearness(metres));
}

// What an eye under the surface sees of `color`, `metres` away.
vec3 from_under_water(vec3 color, float metres) {
    return mix(u_water.rgb * (u_skylight + u_sunlight * max(u_sun.y, 0.0)), color, exp2(-metres * u_water.a * vec3(1.1, 0.4, 0.35)));
}
#endif

// Lit colour as it reaches the screen, through any water and the air. `height` is from the eye's.
vec3 seen(vec3 color, vec3 position, float metres, float sun, float height) {
    vec3 direction = position / metres;
    vec3 dry = mix(haze_color(direction), color, clearness_on_land(position, metres));
#if Water
    float depth = u_water_level - height;
    // The bed drops away at the map's edge, to meet the open sea.
    float open_sea = 1.0 - inland(position);
    vec3 wet = through_water(color, direction, max(depth, 0.0) * (1.0 + 40.0 * open_sea * open_sea), max(sun, open_sea));
    dry = u_water_level > 0.0 ? from_under_water(color, metres) : depth > 0.0 ? wet : dry;
#endif
    return developed(dry);
}
#endif
