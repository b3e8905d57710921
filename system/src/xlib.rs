//! Keeps Xlib from ending the process when a window is destroyed or its display goes away.

use std::ffi::{CStr, c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};

use raw_window_handle::{HasDisplayHandle, RawDisplayHandle};

type Pointer = *mut c_void;
type SetErrorHandler = unsafe extern "C" fn(extern "C" fn(Pointer, Pointer) -> c_int) -> Pointer;
type SetIoErrorHandler = unsafe extern "C" fn(extern "C" fn(Pointer) -> c_int) -> Pointer;
type SetExitHandler = unsafe extern "C" fn(Pointer, extern "C" fn(Pointer, Pointer), Pointer);

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Whether Xlib has met an error since the last [`survive_errors`].
pub fn has_failed() -> bool {
    HAS_FAILED.load(Ordering::Relaxed)
}

/// Does nothing unless `window` is Xlib's.
///
/// Xlib ends the process if the handler of a lost display returns, unless the display has an exit handler, which came with 1.7.
pub fn survive_errors(window: &impl HasDisplayHandle) {
    HAS_FAILED.store(false, Ordering::Relaxed);
    let Ok(handle) = window.display_handle() else { return };
    let RawDisplayHandle::Xlib(xlib) = handle.as_raw() else { return };
    let Some(display) = xlib.display else { return };
    // SAFETY: the window has loaded the library already, and this reference to it is never given up. The types are
    // those of Xlib.h, `handle` keeps the display open, and the handlers touch none of their arguments.
    unsafe {
        let library = libc::dlopen(c"libX11.so.6".as_ptr(), libc::RTLD_LAZY);
        if library.is_null() {
            return;
        }
        let find =
            |name: &CStr| Some(libc::dlsym(library, name.as_ptr())).filter(|it| !it.is_null());
        if let Some(set) = find(c"XSetErrorHandler") {
            std::mem::transmute::<Pointer, SetErrorHandler>(set)(note_error);
        }
        if let (Some(set), Some(set_exit)) =
            (find(c"XSetIOErrorHandler"), find(c"XSetIOErrorExitHandler"))
        {
            std::mem::transmute::<Pointer, SetIoErrorHandler>(set)(note_lost_display);
            std::mem::transmute::<Pointer, SetExitHandler>(set_exit)(
                display.as_ptr(),
                stay,
                null_mut(),
            );
        }
    }
}

extern "C" fn note_error(display: Pointer, _error: Pointer) -> c_int {
    note_lost_display(display)
}

extern "C" fn note_lost_display(_display: Pointer) -> c_int {
    HAS_FAILED.store(true, Ordering::Relaxed);
    0
}

extern "C" fn stay(_display: Pointer, _data: Pointer) {}
