SHADED VARYING vec4 v_color;
VARYING vec3 v_position;
VARYING vec2 v_uv;

#ifdef VERTEX
void main() {
    PlacedVertex placed = place_vertex();
    v_position = placed.position;
    v_uv = placed.uv;
    v_color = color * u_color;
#if LIT_BY_NODES
    v_color.rgb = min(v_color.rgb * node_light(placed.position, normalize(placed.normal)), 1.0);
#endif
}
#else
void main() {
    vec4 color = with_texel(v_color, texel_at(v_uv));
#if CUT_OUT
    if (color.a < u_threshold) discard;
#endif
    o_color = vec4(fogged(color.rgb, v_position), color.a);
}
#endif
