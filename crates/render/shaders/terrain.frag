// Terrain with an ordinary appearance. Normals come from the tile's paint.

in vec3 v_position;
in vec2 v_paint_uv, v_uv;

#if Dense
in vec4 v_paint;
in vec3 v_light;
#else
in vec2 v_cell;
uniform sampler2D u_paint;
#define v_paint texture(u_paint, v_paint_uv)
#endif
uniform mat3 u_normals;
uniform vec4 u_color;

void main() {
    // First, so that llvmpipe can work on it while it waits for the paint.
    vec2 place = in_texture(v_uv);
#if Tinted
    vec4 color = u_color;
#else
    vec4 color = vec4(1.0);
#endif
#if Lit || Daylit
    vec3 normal = v_paint.xyz * 2.0 - 1.0;
#if Moved
    normal = normalize(u_normals * normal);
#endif
#endif
#if Sunlit && Dense
    color.rgb = v_light.rrr;
#elif Sunlit
    color.rgb = vec3(sunlit(u_paint, v_cell));
#elif Lit && Dense
    color.rgb = min(color.rgb * v_light, 1.0);
#elif Lit
    color.rgb = min(color.rgb * lamplight(v_position, normal), 1.0);
#endif
    color = textured(color, place);
#if Daylit
    vec3 light = u_sunlight * max(dot(normal, u_sun), 0.0) + ambient_light(normal);
    color.rgb = seen(color.rgb * color.rgb * light, v_position, length(v_position), 1.0, v_position.y);
#endif
#if CutOut
    if (color.a < u_threshold) discard;
#endif
    o_color = vec4(fogged(color.rgb, v_position), color.a);
}
