in vec4 position_hem;

uniform mat4 u_model;
uniform vec4 u_paint_uv, u_texture_uv;  // Per metre, and at the origin.
uniform vec2 u_paint_samples;
uniform float u_skirt;

out vec3 v_position;
out vec2 v_paint_uv, v_uv;

#if Dense
// There is a vertex at each pixel of the paint, so reading it here spares doing so at every pixel.
uniform sampler2D u_paint, u_relief, u_weights, u_more_weights;
out vec4 v_paint, v_relief, v_weights, v_more_weights;
#if Lit
uniform mat3 u_normals;
out vec3 v_light;
#endif
#else
uniform sampler2D u_paint;
out vec2 v_cell;
#endif

void main() {
    vec3 local = position_hem.xyz;
    local.y -= position_hem.w * u_skirt;
    v_paint_uv = local.xz * u_paint_uv.xy + u_paint_uv.zw;
#if Dense
    v_paint = textureLod(u_paint, v_paint_uv, 0.0);
    v_relief = textureLod(u_relief, v_paint_uv, 0.0);
    v_weights = textureLod(u_weights, v_paint_uv, 0.0);
    v_more_weights = textureLod(u_more_weights, v_paint_uv, 0.0);
#endif
    v_uv = local.xz * u_texture_uv.xy + u_texture_uv.zw;
    v_position = (u_model * vec4(local, 1.0)).xyz;
#if Sunlit
    vec2 cell = clamp(v_paint_uv * u_paint_samples - 0.5, vec2(0.001), u_paint_samples - 1.001);
#endif
#if Sunlit && Dense
    v_light = vec3(sunlit(u_paint, cell));
#elif Sunlit
    v_cell = cell;
#elif Dense && Lit
    v_light = lamplight(v_position, normalize(u_normals * (v_paint.xyz * 2.0 - 1.0)));
#endif
    gl_Position = u_to_clip * vec4(v_position, 1.0);
}
