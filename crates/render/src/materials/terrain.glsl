uniform sampler2D u_normal_image;
uniform mat3 u_normals;
uniform vec2 u_uv_per_metre, u_uv_origin;

VARYING vec3 v_position;
VARYING vec2 v_uv;
#if DENSE
VARYING vec3 v_normal, v_light;
#else
VARYING vec2 v_paint_uv, v_light_place;
#endif

vec3 normal_at(vec2 paint_uv) {
    vec3 normal = textureLod(u_normal_image, paint_uv, 0.0).xyz * 2.0 - 1.0;
#if MOVED
    normal = normalize(u_normals * normal);
#endif
    return normal;
}

#ifdef VERTEX
void main() {
    PlacedVertex placed = place_vertex();
    v_position = placed.position;
    v_uv = placed.local * u_uv_per_metre + u_uv_origin;
#if DENSE && LIGHT_IS_BAKED
    v_light = vec3(light_at(light_place(placed.paint_uv)));
#elif DENSE && LIT_BY_NODES
    v_light = node_light(placed.position, normalize(normal_at(placed.paint_uv)));
#elif DENSE && DAYLIT
    v_normal = normal_at(placed.paint_uv);
#elif LIGHT_IS_BAKED
    v_light_place = light_place(placed.paint_uv);
#elif !DENSE
    v_paint_uv = placed.paint_uv;
#endif
}
#else
void main() {
    vec4 texel = texel_at(v_uv);
#if TINTED
    vec4 color = u_color;
#else
    vec4 color = vec4(1.0);
#endif
#if DENSE && LIGHT_IS_BAKED
    color.rgb = v_light.rrr;
#elif LIGHT_IS_BAKED
    color.rgb = vec3(light_at(v_light_place));
#elif DENSE && LIT_BY_NODES
    color.rgb = min(color.rgb * v_light, 1.0);
#elif LIT_BY_NODES
    color.rgb = min(color.rgb * node_light(v_position, normal_at(v_paint_uv)), 1.0);
#endif
    color = with_texel(color, texel);
#if DAYLIT
#if DENSE
    vec3 normal = v_normal;
#else
    vec3 normal = normal_at(v_paint_uv);
#endif
    vec3 light = u_key_light * (max(dot(normal, u_key_direction), 0.0) * unclouded(v_position)) + ambient_light(normal) + lamplight(v_position, normal);
    color.rgb = on_screen(color.rgb * color.rgb * light, v_position, length(v_position), 1.0, v_position.y);
#endif
#if CUT_OUT
    if (color.a < u_threshold) discard;
#endif
    o_color = vec4(fogged(color.rgb, v_position), color.a);
}
#endif
