#ifdef VERTEX
uniform mat4 u_model;
uniform mat3 u_normals;
uniform vec3 u_middle;
uniform float u_radius, u_half_height;

#if AS_POINT
const vec2 uv = vec2(0.0), second_uv = vec2(0.0);
const vec4 color = vec4(1.0);
#else
in vec3 position, normal;
in vec2 uv, second_uv;
in vec4 color;
#endif

#if DEFORMED
in vec3 posed_position, posed_normal;
#endif

#if INSTANCED
in vec3 instance_position;
in float instance_scale;
in vec4 instance_rotation;

vec3 turned_by(vec4 quaternion, vec3 vector) {
    return vector + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, vector) + quaternion.w * vector);
}
#define rotated(vector) turned_by(instance_rotation, vector)
#else
const vec3 instance_position = vec3(0.0);
const float instance_scale = 1.0;
#define rotated(vector) (vector)
#endif

struct PlacedVertex {
    vec3 local;  // In the mesh's own space.
    vec3 position;
    vec3 normal;  // Of any length.
    vec2 uv;
};

#if AS_IMPOSTOR
// A corner of whichever of the scene's `ImpostorViews` is nearest the eye's, in the model's space.
PlacedVertex impostor_corner() {
    const vec2 VIEWS = vec2(16.0, 4.0), STEPS = vec2(6.2831853 / 16.0, 0.42);
    vec3 middle = (u_model * vec4(instance_position + rotated(u_middle) * instance_scale, 1.0)).xyz;
    bool is_parallel = IS_PARALLEL;
    vec3 to_eye = is_parallel ? vec3(u_to_clip[0].z, u_to_clip[1].z, u_to_clip[2].z) : -middle;
    to_eye = normalize(turned_by(instance_rotation * vec4(1.0, 1.0, 1.0, -1.0), to_eye * u_normals));
    vec2 view = round(vec2(atan(to_eye.x, to_eye.z + 1e-9), asin(clamp(to_eye.y, 0.0, 1.0))) / STEPS);
    view = vec2(mod(view.x, VIEWS.x), min(view.y, VIEWS.y - 1.0));
    vec2 sines = sin(view * STEPS), cosines = cos(view * STEPS);
    vec3 right = vec3(cosines.x, 0.0, -sines.x);
    vec3 back = vec3(sines.x * cosines.y, sines.y, cosines.x * cosines.y);
    vec3 up = cross(back, right) * (u_half_height * cosines.y + u_radius * sines.y);
    // It stands at the model's near side, or the ground would cut it.
    vec3 local = u_middle + (right * position.x + to_eye * 0.8) * u_radius + up * position.y;
    return PlacedVertex(local, vec3(0.0), back, (view + uv) / VIEWS);
}
#endif

// Also puts it on the screen.
PlacedVertex place_vertex() {
#if AS_POINT
    PlacedVertex placed = PlacedVertex(u_middle, vec3(0.0), vec3(0.0), uv);
#elif AS_IMPOSTOR
    PlacedVertex placed = impostor_corner();
#else
    PlacedVertex placed = PlacedVertex(position, vec3(0.0), normal, uv);
#endif
#if DEFORMED
    // `local` stays as it is at rest, so that a pattern made from it moves with the surface.
    placed.position = (u_model * vec4(posed_position, 1.0)).xyz;
    placed.normal = normalize(posed_normal + 1e-12);
#else
    placed.position = (u_model * vec4(instance_position + rotated(placed.local) * instance_scale, 1.0)).xyz;
#endif
    gl_Position = u_to_clip * vec4(placed.position, 1.0);
#if AS_POINT
    // What shows of a far model is its top and its near side.
    placed.normal = vec3(0.0, 0.6, 0.0) - normalize(placed.position);
    gl_PointSize = max(2.0 * u_radius * instance_scale * length(u_model[1].xyz) * u_focal / gl_Position.w, 1.0);
#else
    placed.normal = u_normals * rotated(placed.normal);
#endif
    return placed;
}
#endif
