// M3G's texture functions and fog.

uniform vec4 u_color;
uniform float u_threshold;
uniform vec3 u_blend_color, u_fog_color;
uniform float u_fog_end, u_fog_density;

#if FLAT_SHADED
#define SHADED flat
#else
#define SHADED
#endif

#if !TEXTURED
#define texture_place(uv, pixels) (uv)
#define texel_at(place) vec4(1.0)
#endif

vec4 with_texel(vec4 color, vec4 texel) {
#if !TEXTURE_HAS_ALPHA
    texel.a = 1.0;
#elif TEXTURE_REPLACES
    color.a = texel.a;
#elif !TEXTURE_IS_DECAL
    color.a *= texel.a;
#endif
#if !TEXTURE_HAS_COLOR
#elif TEXTURE_REPLACES
    color.rgb = texel.rgb;
#elif TEXTURE_IS_DECAL
    color.rgb = mix(color.rgb, texel.rgb, texel.a);
#elif TEXTURE_BLENDS
    color.rgb = mix(color.rgb, u_blend_color, texel.rgb);
#elif TEXTURE_ADDS
    color.rgb = min(color.rgb + texel.rgb, 1.0);
#else
    color.rgb *= texel.rgb;
#endif
    return color;
}

vec3 fogged(vec3 color, vec3 position) {
#if LINEAR_FOG
    return mix(u_fog_color, color, clamp((u_fog_end - length(position)) * u_fog_density, 0.0, 1.0));
#elif EXPONENTIAL_FOG
    return mix(u_fog_color, color, min(exp(-u_fog_density * length(position)), 1.0));
#else
    return color;
#endif
}
