//! OpenGL with no display, from an EGL device.

#[cfg(not(target_vendor = "apple"))]
pub(crate) use egl::open;

#[cfg(target_vendor = "apple")]
pub(crate) fn open() -> Result<std::rc::Rc<glium::backend::Context>, crate::Error> {
    Err(crate::Error::NoOpenGl("this system has no EGL".into()))
}

#[cfg(not(target_vendor = "apple"))]
#[allow(unsafe_code, reason = "EGL hands out raw handles")]
mod egl {
    use std::ffi::{CStr, c_void};
    use std::rc::Rc;

    use glutin::api::egl::context::PossiblyCurrentContext;
    use glutin::api::egl::device::Device;
    use glutin::api::egl::display::Display;
    use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
    use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};
    use glutin::display::GetGlDisplay;
    use glutin::prelude::*;

    use crate::gl::context;
    use crate::{Error, GlContext};

    struct Surfaceless(PossiblyCurrentContext);

    // SAFETY: each method is EGL's own for this context.
    unsafe impl GlContext for Surfaceless {
        fn proc_address(&self, name: &CStr) -> *const c_void {
            self.0.display().get_proc_address(name)
        }

        fn is_current(&self) -> bool {
            self.0.is_current()
        }

        fn make_current(&self) {
            // It worked when the context was made. If the device has gone since, drawing reports it.
            let _ = self.0.make_current_surfaceless();
        }
    }

    /// The first device that works. Drivers list real GPUs before software.
    pub(crate) fn open() -> Result<Rc<glium::backend::Context>, Error> {
        let mut failure = Error::NoOpenGl("EGL lists no device".into());
        for device in Device::query_devices().map_err(|error| Error::NoOpenGl(error.to_string()))? {
            match open_device(&device).and_then(context::open) {
                Ok(context) => return Ok(context),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    fn open_device(device: &Device) -> Result<Surfaceless, Error> {
        let missing = |error: glutin::error::Error| Error::NoOpenGl(error.to_string());
        // SAFETY: no native display is passed, so none can dangle.
        let display = unsafe { Display::with_device(device, None) }.map_err(missing)?;
        let template =
            ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty()).with_api(Api::OPENGL);
        // SAFETY: the template names no native window.
        let config = unsafe { display.find_configs(template.build()) }.map_err(missing)?.next();
        let config = config.ok_or_else(|| Error::NoOpenGl("the EGL device has no OpenGL configuration".into()))?;
        let api = ContextApi::OpenGl(Some(Version::new(3, 3)));
        let attributes =
            ContextAttributesBuilder::new().with_context_api(api).with_profile(GlProfile::Core).build(None);
        // SAFETY: the attributes name no native window.
        let context = unsafe { display.create_context(&config, &attributes) };
        let context = context.map_err(|error| Error::OldOpenGl(error.to_string()))?;
        context.make_current_surfaceless().map(Surfaceless).map_err(missing)
    }
}
