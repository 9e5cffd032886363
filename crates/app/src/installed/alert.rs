//! A message box that needs neither a window of ours nor OpenGL, since either may be what failed.

/// Waits until the player has closed it.
#[cfg(windows)]
#[allow(unsafe_code, reason = "Windows has only a C function for this")]
pub(super) fn show(title: &str, text: &str) {
    use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MB_SETFOREGROUND, MessageBoxW};

    let [title, text] = [title, text].map(|words| words.encode_utf16().chain([0]).collect::<Vec<u16>>());
    // A thread of its own has no messages left over from the game's window, which could close the box at once.
    let shown = std::thread::Builder::new().spawn(move || {
        // SAFETY: both strings end in a zero and outlive the call, and a box may have no owner.
        unsafe { MessageBoxW(0, text.as_ptr(), title.as_ptr(), MB_ICONERROR | MB_SETFOREGROUND) }
    });
    _ = shown.map(std::thread::JoinHandle::join);
}

/// Asks one of the desktop's own programs, if it has one and no terminal shows the message. It does not wait.
#[cfg(not(windows))]
pub(super) fn show(title: &str, text: &str) {
    use std::io::IsTerminal;
    use std::process::{Command, Stdio};

    if std::io::stderr().is_terminal() {
        return;
    }
    let script = "on run arguments\ndisplay alert (item 1 of arguments) message (item 2 of arguments)\nend run";
    let programs: &[(&str, &[&str])] = if cfg!(target_os = "macos") {
        &[("osascript", &["-e", script, "--", title, text])]
    } else {
        &[
            ("zenity", &["--error", "--no-markup", "--title", title, "--text", text]),
            ("kdialog", &["--title", title, "--error", text]),
        ]
    };
    _ = programs.iter().any(|(program, arguments)| {
        Command::new(program).args(*arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().is_ok()
    });
}
