//! The OpenGL context that a renderer draws through.

#![allow(unsafe_code, reason = "OpenGL is reached through raw function pointers")]

use std::ffi::{CStr, CString, c_void};
use std::rc::Rc;

use glium::backend::{Backend, Context};
use glium::debug::DebugCallbackBehavior;
use glium::{Api, SwapBuffersError, Version};

use crate::Error;

/// An OpenGL context from any windowing library.
///
/// # Safety
///
/// [`proc_address`](Self::proc_address) must give this context's functions, or null, and the other
/// methods must do as they say.
pub unsafe trait GlContext {
    /// The address of an OpenGL function.
    fn proc_address(&self, name: &CStr) -> *const c_void;

    /// Whether this thread's OpenGL calls go to this context.
    fn is_current(&self) -> bool;

    /// Makes them go to it.
    fn make_current(&self);

    /// The window's size in pixels, if there is a window.
    fn window_size(&self) -> Option<[u32; 2]> {
        None
    }

    /// Shows the window's back buffer. Returns false if the context is lost.
    fn swap_buffers(&self) -> bool {
        true
    }
}

struct Adapter<C>(C);

// SAFETY: each method passes on to one of `GlContext`, which makes the same promises.
unsafe impl<C: GlContext> Backend for Adapter<C> {
    fn swap_buffers(&self) -> Result<(), SwapBuffersError> {
        self.0.swap_buffers().then_some(()).ok_or(SwapBuffersError::ContextLost)
    }

    unsafe fn get_proc_address(&self, name: &str) -> *const c_void {
        CString::new(name).map_or(std::ptr::null(), |name| self.0.proc_address(&name))
    }

    fn get_framebuffer_dimensions(&self) -> (u32, u32) {
        self.0.window_size().unwrap_or([1, 1]).into()
    }

    fn resize(&self, _size: (u32, u32)) {}

    fn is_current(&self) -> bool {
        self.0.is_current()
    }

    unsafe fn make_current(&self) {
        self.0.make_current();
    }
}

pub(crate) fn open(context: impl GlContext + 'static) -> Result<Rc<Context>, Error> {
    // SAFETY: glium checks that the context is current before each call, and nothing else changes its state.
    let context = unsafe { Context::new(Adapter(context), true, DebugCallbackBehavior::Ignore) };
    let context = context.map_err(|error| Error::OldOpenGl(error.to_string()))?;
    if *context.get_opengl_version() >= Version(Api::Gl, 3, 3) {
        Ok(context)
    } else {
        Err(Error::OldOpenGl(context.get_opengl_version_string().into()))
    }
}
