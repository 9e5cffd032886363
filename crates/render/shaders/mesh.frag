#if Flat
#define SHADED flat
#else
#define SHADED
#endif

SHADED in vec4 v_color;
in vec3 v_position;
#if Dot
flat in vec4 v_stretch_shift;
flat in vec4 v_level;  // The middle and size of its picture.
#else
in vec2 v_uv;
#endif
#if Dissolve
flat in vec2 v_shown;
#endif
#if Daylit && Instanced
in vec3 v_gain, v_black;
#elif Daylit
SHADED in vec3 v_normal;
#endif

void main() {
#if Dot
    vec2 off_middle = (gl_PointCoord - 0.5) * v_stretch_shift.xy + v_stretch_shift.zw;
    vec2 v_uv = v_level.xy + v_level.zw * off_middle;
#endif
#if BareCutOut
    vec4 color = textured(vec4(1.0), in_texture(v_uv));
#elif Daylit && Instanced
    vec4 color = textured(vec4(1.0, 1.0, 1.0, v_color.a), in_texture(v_uv));
#else
    vec4 color = textured(v_color, in_texture(v_uv));
#endif
    bool is_hidden = false;
#if Dot
    is_hidden = max(abs(off_middle.x), abs(off_middle.y)) > 0.5;
#endif
#if BareCutOut
    is_hidden = is_hidden || color.a < 0.4999;
#elif CutOut
    is_hidden = is_hidden || color.a < u_threshold;
#endif
#if Dissolve
    // Two tiers share out the pixels: each shows where the other does not.
    float lot = fract(dot(gl_FragCoord.xy, vec2(0.75487767, 0.56984029)));
    is_hidden = is_hidden || lot >= v_shown.x || lot < v_shown.y;
#endif
#if (Dot || CutOut || Dissolve) && !Water
    if (is_hidden) discard;
#endif

#if Daylit && Instanced
    color.rgb = mix(color.rgb, vec3(dot(color.rgb, LUMA)), 0.09) * v_gain + v_black;
#elif Daylit
    vec3 normal = normalize(gl_FrontFacing ? v_normal : -v_normal);
    float metres = length(v_position);
    // Stepping off the surface keeps it from shadowing itself.
    float sun = max(dot(normal, u_sun), 0.0) * unshadowed(v_position + (normal + u_sun) * u_shadow_range * 0.003, metres);
    color.rgb = seen(color.rgb * color.rgb * (u_sunlight * sun + ambient_light(normal)), v_position, metres, 1.0, v_position.y);
#endif
#if CutOut && Water
    // Ripples need derivatives, which a discard leaves undefined.
    if (is_hidden) discard;
#endif
    o_color = vec4(fogged(color.rgb, v_position), color.a);
}
