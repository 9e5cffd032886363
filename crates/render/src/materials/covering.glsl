// What roads and inland water share: vertices that stay over a simplified terrain.

VARYING vec3 v_position, v_normal;
VARYING vec2 v_local, v_uv, v_second_uv;
VARYING float v_sun, v_level;

#ifdef VERTEX
uniform float u_lift_pixels, u_lift_metres;

void main() {
    PlacedVertex placed = place_vertex();
    v_level = placed.position.y;
    // The terrain is exact near the eye, where two pixels are under three centimetres.
    placed.position.y += u_lift_metres + max(gl_Position.w * u_lift_pixels / u_focal - 0.03, 0.0);
    gl_Position = u_to_clip * vec4(placed.position, 1.0);
    v_position = placed.position;
    v_normal = placed.normal;
    v_local = placed.local.xz;
    v_uv = uv;
    v_second_uv = second_uv;
    v_sun = color.a;
}
#endif
