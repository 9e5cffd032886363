// glTF's metallic-roughness material. The sky's reflection follows Karis, "Physically Based Shading on Mobile" (2014),
// but reads the sky's own gradient in place of a filtered picture.

SHADED VARYING vec4 v_color;
SHADED VARYING vec3 v_normal;
VARYING vec3 v_position, v_local;
VARYING vec2 v_uv, v_second_uv;

#ifdef VERTEX
void main() {
    PlacedVertex placed = place_vertex();
    v_color = color * u_color;
    v_normal = placed.normal;
    v_position = placed.position;
    v_local = placed.local;
    v_uv = placed.uv;
    v_second_uv = second_uv;
}
#endif

uniform float u_metallic, u_roughness, u_normal_scale, u_occlusion_strength;
uniform vec3 u_emissive;
uniform mat3 u_metallic_roughness_transform, u_normal_transform, u_occlusion_transform, u_emissive_transform;

#ifdef FRAGMENT
uniform sampler2D u_metallic_roughness_map, u_normal_map, u_occlusion_map, u_emissive_map;

// docs/materials.md describes each field.
struct Surface {
    vec3 color;
    float alpha;
    vec3 normal;
    float metallic;
    float roughness;
    float occlusion;
    float sunlit;
    vec3 emissive;

    vec2 uv;
    vec2 second_uv;
    vec3 local;
    vec3 position;
    vec3 to_eye;
    float distance;
    float seconds;
};

#if CUSTOM
void customise(inout Surface s);
#endif

vec2 map_uv(int mapping, mat3 transform) {
    return (transform * vec3(mapping == 2 ? v_second_uv : v_uv, 1.0)).xy;
}

// The tangents come from how `uv` changes across the screen, so a mesh needs none of its own.
vec3 leaned(vec3 normal, vec3 lean, vec2 uv) {
    vec3 across = dFdx(v_position), up = dFdy(v_position);
    vec2 uv_across = dFdx(uv), uv_up = dFdy(uv);
    float handedness = uv_across.x * uv_up.y - uv_up.x * uv_across.y < 0.0 ? -1.0 : 1.0;
    vec3 along_u = (uv_up.y * across - uv_across.y * up) * handedness;
    vec3 along_v = (uv_across.x * up - uv_up.x * across) * handedness;
    vec3 right = along_u - normal * dot(normal, along_u);
    right *= inversesqrt(dot(right, right) + 1e-36);
    vec3 top = cross(normal, right);
    // A picture's top is where v is least.
    top = dot(top, along_v) > 0.0 ? -top : top;
    return normalize(right * lean.x + top * lean.y + normal * max(lean.z, 1e-3));
}

Surface described_surface() {
    vec4 base = with_texel(v_color, texel_at(v_uv));
    float metres = length(v_position);
    Surface s = Surface(
        base.rgb, base.a, normalize(v_normal), u_metallic, u_roughness, 1.0, 1.0, vec3(0.0),
        v_uv, v_second_uv, v_local, v_position, -v_position / metres, metres, 0.0
    );
#if BAKED_SUN
    s.sunlit = v_color.a;
    s.alpha = 1.0;
#endif
#if METALLIC_ROUGHNESS_MAPPING
    vec4 texel = texture(u_metallic_roughness_map, map_uv(METALLIC_ROUGHNESS_MAPPING, u_metallic_roughness_transform));
    s.roughness *= texel.g;
    s.metallic *= texel.b;
#endif
#if NORMAL_MAPPING
    vec2 normal_uv = map_uv(NORMAL_MAPPING, u_normal_transform);
    vec3 lean = texture(u_normal_map, normal_uv).xyz * 2.0 - 1.0;
    s.normal = leaned(s.normal, lean * vec3(u_normal_scale, u_normal_scale, 1.0), normal_uv);
#endif
    s.normal = gl_FrontFacing ? s.normal : -s.normal;
#if OCCLUSION_MAPPING
    s.occlusion = mix(1.0, texture(u_occlusion_map, map_uv(OCCLUSION_MAPPING, u_occlusion_transform)).r, u_occlusion_strength);
#endif
#if EMITS
    s.emissive = u_emissive;
#endif
#if EMISSIVE_MAPPING
    vec3 glow = texture(u_emissive_map, map_uv(EMISSIVE_MAPPING, u_emissive_transform)).rgb;
    s.emissive *= glow * glow;
#endif
#if CUSTOM
    customise(s);
#endif
    return s;
}

#if DAYLIT
// What a surface does with light, in linear terms.
struct Reflector {
    vec3 diffuse;
    vec3 specular;  // Seen straight on.
    float roughness;
    vec3 normal;
    vec3 to_eye;
};

// The share of a light that reaches the eye: Lambert, and GGX with Hammon's visibility and Schlick's Fresnel term.
vec3 reflected(Reflector r, vec3 towards) {
    float facing = max(dot(r.normal, towards), 0.0);
#if GLOSSY
    vec3 halfway = normalize(towards + r.to_eye);
    float width = r.roughness * r.roughness;
    float aligned = max(dot(r.normal, halfway), 0.0);
    float spread = width / (aligned * aligned * (width * width - 1.0) + 1.0);
    float seen = max(dot(r.normal, r.to_eye), 1e-3);
    float visibility = 0.5 / mix(2.0 * facing * seen + 1e-4, facing + seen, width);
    float grazing = pow(clamp(1.0 - dot(halfway, towards), 1e-4, 1.0), 5.0);
    return (r.diffuse + mix(r.specular, vec3(1.0), grazing) * (spread * spread * visibility)) * facing;
#else
    return r.diffuse * facing;
#endif
}

vec3 reflected_sky(Reflector r) {
    vec3 light = r.diffuse * ambient_light(r.normal);
#if GLOSSY
    vec3 mirrored = reflect(-r.to_eye, r.normal);
    float blur = r.roughness * r.roughness + 0.02;
    vec3 sharp = mix(ambient_light(vec3(0.0, -1.0, 0.0)), sky_color(mirrored), smoothstep(-blur, blur, mirrored.y));
    vec4 fit = r.roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    float glancing = min(fit.x * fit.x, exp2(-9.28 * max(dot(r.normal, r.to_eye), 0.0))) * fit.x + fit.y;
    vec2 share = vec2(-1.04, 1.04) * glancing + fit.zw;
    light += mix(sharp, ambient_light(mirrored), r.roughness) * (r.specular * share.x + share.y);
#endif
    return light;
}

vec3 in_daylight(Surface s) {
    vec3 albedo = s.color * s.color;
#if GLOSSY
    Reflector r = Reflector(
        albedo * (1.0 - s.metallic), mix(vec3(0.04), albedo, s.metallic), clamp(s.roughness, 0.07, 1.0), s.normal,
        normalize(-v_position)
    );
#else
    Reflector r = Reflector(albedo, vec3(0.0), 1.0, s.normal, vec3(0.0));
#endif
    float metres = length(v_position);
#if NORMAL_MAPPING || CUSTOM
    vec3 true_normal = normalize(gl_FrontFacing ? v_normal : -v_normal);
#else
    vec3 true_normal = s.normal;
#endif
    float sun = s.sunlit * unclouded(v_position) * unshadowed(shadow_place(v_position), shadow_bias(true_normal), metres);
    vec3 light = s.emissive + reflected_sky(r) * s.occlusion + reflected(r, u_key_direction) * u_key_light * sun;
#if LAMPLIT
    for (uvec2 lamps = u_lamp_set; lamps != uvec2(0u);) {
        vec3 towards;
        vec3 shine = next_lamp(lamps, v_position, towards);
        light += reflected(r, towards) * shine;
    }
#endif
    return on_screen(light, v_position, metres, s.sunlit, v_position.y);
}
#endif

void main() {
    Surface s = described_surface();
#if DAYLIT
    vec3 color = in_daylight(s);
#else
#if LIT_BY_NODES
    s.color *= min(node_light(v_position, s.normal), 1.0);
#endif
    vec3 color = sqrt(s.color * s.color + s.emissive);
#endif
#if CUT_OUT
    // Last, since it leaves derivatives undefined.
    if (s.alpha < u_threshold) discard;
#endif
    o_color = vec4(fogged(color, v_position), s.alpha);
}
#endif
