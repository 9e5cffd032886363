//! A window with an OpenGL context.

#![allow(unsafe_code, reason = "glutin takes raw window handles")]

use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::num::NonZeroU32;
use std::rc::Rc;

use glutin::config::{Config, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext, Version};
use glutin::display::{Display, DisplayApiPreference, GetGlDisplay};
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use glutin_winit::GlWindow;
use upland_render::Error::{NoOpenGl, OldOpenGl};
use upland_render::{GlContext, Renderer};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::{Window, WindowAttributes, WindowId};

use crate::Error;

/// Whether frames should wait for the display. The renderer owns the context, so that is told through this.
pub(crate) type VerticalSync = Rc<Cell<bool>>;

/// Fields drop in order, so the window outlives what draws to it.
struct WindowContext {
    surface: Surface<WindowSurface>,
    context: PossiblyCurrentContext,
    window: Rc<Window>,
    size: Cell<[u32; 2]>,
    vertical_sync: VerticalSync,
    /// What the driver was last told.
    is_synced: Cell<Option<bool>>,
    /// A hidden window keeps its own connection to the display.
    _connection: Rc<Cell<Option<EventLoop<()>>>>,
}

// SAFETY: each method is glutin's own for this context and surface.
unsafe impl GlContext for WindowContext {
    fn proc_address(&self, name: &CStr) -> *const c_void {
        self.context.display().get_proc_address(name)
    }

    fn is_current(&self) -> bool {
        self.context.is_current()
    }

    fn make_current(&self) {
        // It worked when the context was made. If the window has gone since, swapping reports it.
        _ = self.context.make_current(&self.surface);
    }

    fn window_size(&self) -> Option<[u32; 2]> {
        let size: [u32; 2] = self.window.inner_size().into();
        if self.size.replace(size) != size {
            let [width, height] = size.map(|side| NonZeroU32::new(side).unwrap_or(NonZeroU32::MIN));
            self.surface.resize(&self.context, width, height);
        }
        Some(size.map(|side| side.max(1)))
    }

    fn swap_buffers(&self) -> bool {
        let is_wanted = self.vertical_sync.get();
        if self.is_synced.replace(Some(is_wanted)) != Some(is_wanted) {
            let interval = if is_wanted { SwapInterval::Wait(NonZeroU32::MIN) } else { SwapInterval::DontWait };
            // A driver may insist on its own choice, which changes only the frame rate.
            _ = self.surface.set_swap_interval(&self.context, interval);
        }
        // On Wayland this holds the next frame back for the display.
        if is_wanted {
            self.window.pre_present_notify();
        }
        self.surface.swap_buffers(&self.context).is_ok()
    }
}

pub(crate) fn event_loop() -> Result<EventLoop<()>, Error> {
    // winit would panic.
    if std::thread::current().name() != Some("main") {
        return Err(Error::NoDisplay("this is not the main thread".into()));
    }
    let builder = &mut EventLoop::builder();
    // The menu's Quit ends the process before a failure to save can be told.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(builder, false);
    // winit's messages start with the place in its own source that they come from.
    builder.build().map_err(|error| {
        Error::NoDisplay(error.to_string().rsplit(": ").next().unwrap_or_default().trim_end_matches('.').into())
    })
}

pub(crate) fn open(
    events: &ActiveEventLoop,
    attributes: WindowAttributes,
    vertical_sync: VerticalSync,
) -> Result<(Rc<Window>, Renderer), Error> {
    open_with(events, attributes, vertical_sync, Rc::default())
}

fn open_with(
    events: &ActiveEventLoop,
    attributes: WindowAttributes,
    vertical_sync: VerticalSync,
    connection: Rc<Cell<Option<EventLoop<()>>>>,
) -> Result<(Rc<Window>, Renderer), Error> {
    let (window, config) = configured(events, attributes)?;
    let (display, no_window) =
        (config.display(), |error: winit::raw_window_handle::HandleError| Error::NoDisplay(error.to_string()));
    let (api, handle) =
        (ContextApi::OpenGl(Some(Version::new(3, 3))), window.window_handle().map_err(no_window)?.as_raw());
    let wanted =
        ContextAttributesBuilder::new().with_context_api(api).with_profile(GlProfile::Core).build(Some(handle));
    // SAFETY: the window is kept with the context, and dropped after it.
    let context = unsafe { display.create_context(&config, &wanted) }.map_err(|error| OldOpenGl(error.to_string()))?;
    let wanted = window.build_surface_attributes(Default::default()).map_err(no_window)?;
    // SAFETY: as above.
    let surface = unsafe { display.create_window_surface(&config, &wanted) }.map_err(no_gl)?;
    let context = context.make_current(&surface).map_err(no_gl)?;
    let (size, window) = (Cell::new(window.inner_size().into()), Rc::new(window));
    let shared = Rc::clone(&window);
    let is_synced = Cell::new(None);
    let context = WindowContext { surface, context, window, size, vertical_sync, is_synced, _connection: connection };
    Ok((shared, Renderer::new(context)?))
}

fn no_gl(error: glutin::error::Error) -> Error {
    NoOpenGl(error.to_string()).into()
}

/// The picture is drawn elsewhere and copied in, so the plainest 8-bit configuration is the best.
fn configured(events: &ActiveEventLoop, attributes: WindowAttributes) -> Result<(Window, Config), Error> {
    let no_window = |error: &dyn std::fmt::Display| Error::NoDisplay(error.to_string());
    // Windows needs a window before it has OpenGL. X11 needs the configuration first, for its visual.
    let early = cfg!(windows)
        .then(|| events.create_window(attributes.clone()))
        .transpose()
        .map_err(|error| no_window(&error))?;
    let handle = early.as_ref().and_then(|window| Some(window.window_handle().ok()?.as_raw()));
    #[cfg(windows)]
    let preference = DisplayApiPreference::WglThenEgl(handle);
    #[cfg(target_vendor = "apple")]
    let preference = DisplayApiPreference::Cgl;
    #[cfg(all(unix, not(target_vendor = "apple")))]
    let preference = DisplayApiPreference::EglThenGlx(Box::new(winit::platform::x11::register_xlib_error_hook));
    // SAFETY: the event loop's display is open for as long as any window is.
    let display =
        unsafe { Display::new(events.display_handle().map_err(|error| no_window(&error))?.as_raw(), preference) }
            .map_err(no_gl)?;
    let template = ConfigTemplateBuilder::new()
        .with_api(glutin::config::Api::OPENGL)
        .with_alpha_size(0)
        .with_depth_size(0)
        .with_stencil_size(0);
    let template = handle.into_iter().fold(template, ConfigTemplateBuilder::compatible_with_native_window);
    // SAFETY: the template's window, if it has one, is `early`.
    let configs = unsafe { display.find_configs(template.build()) }.map_err(no_gl)?;
    let config = configs.min_by_key(|config| {
        (!config.hardware_accelerated(), config.num_samples(), config.alpha_size(), config.depth_size())
    });
    let config = config.ok_or_else(|| NoOpenGl("the display has no OpenGL configuration".into()))?;
    let window = early.map_or_else(|| glutin_winit::finalize_window(events, attributes, &config), Ok);
    Ok((window.map_err(|error| no_window(&error))?, config))
}

/// A renderer in a window that is never shown, for systems without EGL.
pub(crate) fn hidden() -> Result<Renderer, Error> {
    use winit::platform::run_on_demand::EventLoopExtRunOnDemand;

    struct Opener(Rc<Cell<Option<EventLoop<()>>>>, Option<Result<Renderer, Error>>);

    impl ApplicationHandler for Opener {
        fn resumed(&mut self, events: &ActiveEventLoop) {
            self.1 = Some(
                open_with(events, Window::default_attributes().with_visible(false), Rc::default(), Rc::clone(&self.0))
                    .map(|(_, renderer)| renderer),
            );
            events.exit();
        }

        fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
    }

    let (mut events, mut opener) = (event_loop()?, Opener(Rc::default(), None));
    events.run_app_on_demand(&mut opener).map_err(|error| Error::NoDisplay(error.to_string()))?;
    opener.0.set(Some(events));
    opener.1.unwrap_or_else(|| Err(Error::NoDisplay("the system never started it".into())))
}
