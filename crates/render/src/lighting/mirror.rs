//! The land and the sky as level water mirrors them.

use crate::gl::part::part;
use crate::gl::textures::Sampler;

part! {
    pub(crate) struct Mirror {
        code: "
            uniform sampler2D u_mirror;
            uniform float u_mirror_level;  // From the eye's.

            // What a ray meets that leaves water at `height` along `direction`. Other water mirrors only the sky.
            vec3 mirrored_in_water(vec3 direction, float height) {
                vec4 clip = u_to_clip * vec4(direction.x, -direction.y, direction.z, 0.0);
                vec3 seen = light_of(textureLod(u_mirror, clip.xy / max(clip.w, 0.01) * vec2(0.5, -0.5) + 0.5, 0.0).rgb);
                return mix(seen, sky_color(direction), clamp(abs(height - u_mirror_level) - 0.3, 0.0, 1.0));
            }
        ",
        features {}
        uniforms PerPass {
            mirror: Sampler,
            mirror_level: f32,
        }
    }
}
