//! Asking the system what each key types.

use winit::keyboard::PhysicalKey;
use winit::platform::scancode::PhysicalKeyExtScancode;

use crate::Button;

/// Each key's character in the layout in use, without modifiers. `None` where that cannot be had, as on macOS.
pub(super) fn keys() -> Option<Vec<(Button, char)>> {
    let keys = characters_by_scancode()?.into_iter().filter_map(|(scancode, character)| {
        let PhysicalKey::Code(code) = PhysicalKey::from_scancode(scancode) else { return None };
        Some((Button::from_key(code)?, character))
    });
    Some(keys.collect())
}

/// Under Wayland this asks XWayland, which has the compositor's layouts.
#[cfg(target_os = "linux")]
fn characters_by_scancode() -> Option<Vec<(u32, char)>> {
    x11_characters(None)
}

#[cfg(target_os = "linux")]
fn x11_characters(display: Option<&str>) -> Option<Vec<(u32, char)>> {
    use x11rb::connection::RequestConnection;
    use x11rb::protocol::xkb::{ConnectionExt, GetMapRequest, ID, MapPart};

    /// X numbers keys this much higher than the kernel does.
    const KEYCODE_OFFSET: u32 = 8;

    let (connection, _) = x11rb::connect(display).ok()?;
    connection.xkb_use_extension(1, 0).ok()?.reply().ok()?;
    let device_spec = ID::USE_CORE_KBD.into();
    let group = u8::from(connection.xkb_get_state(device_spec).ok()?.reply().ok()?.group);
    let request = GetMapRequest { device_spec, full: MapPart::KEY_SYMS, ..GetMapRequest::default() };
    let reply = connection.send_trait_request_with_reply(request).ok()?.reply().ok()?;
    let keys = (u32::from(reply.first_key_sym)..).zip(reply.map.syms_rtrn?).filter_map(|(keycode, key)| {
        // A key has a row of symbols for each of its groups, whose number is in the low four bits.
        let row = group.checked_rem(key.group_info & 0xf)?;
        let symbol = *key.syms.get(usize::from(row) * usize::from(key.width))?;
        Some((keycode.checked_sub(KEYCODE_OFFSET)?, xkeysym::Keysym::new(symbol).key_char()?))
    });
    Some(keys.collect())
}

#[cfg(windows)]
#[allow(unsafe_code, reason = "Windows tells its layout only through a C function")]
fn characters_by_scancode() -> Option<Vec<(u32, char)>> {
    use windows_sys::Win32::UI::Input::KeyboardAndMouse::{MAPVK_VK_TO_CHAR, MAPVK_VSC_TO_VK, MapVirtualKeyW};

    let keys = (1..0x60).filter_map(|scancode| {
        // SAFETY: it takes and returns plain numbers, and gives 0 for one that it does not know.
        let code = unsafe { MapVirtualKeyW(MapVirtualKeyW(scancode, MAPVK_VSC_TO_VK), MAPVK_VK_TO_CHAR) };
        // The top bit marks a dead key.
        Some((scancode, char::from_u32(code & 0xffff).filter(|&character| character != '\0')?))
    });
    Some(keys.collect())
}

#[cfg(not(any(target_os = "linux", windows)))]
fn characters_by_scancode() -> Option<Vec<(u32, char)>> {
    None
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn an_x_server_tells_its_layout_before_any_key_is_pressed() {
        /// The kernel's numbers for the places of W, A, S and D.
        const MOVEMENT: [u32; 4] = [17, 30, 31, 32];
        let mut server = Command::new("Xvfb")
            .args(["-noreset", "-displayfd", "1"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Xvfb is needed: run `cargo xtask test`");
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().and_then(Result::ok);
        let found = ["us", "fr", "ru"].map(|layout| {
            let display = format!(":{}", number.as_ref()?);
            Command::new("setxkbmap").args(["-display", &display, layout]).status().ok()?;
            let keys = x11_characters(Some(&display))?;
            let typed = keys.into_iter().filter(|(scancode, _)| MOVEMENT.contains(scancode));
            Some(typed.map(|(_, character)| character).collect::<String>())
        });
        server.kill().and_then(|()| server.wait()).unwrap();
        assert_eq!(found.map(Option::unwrap), ["wasd", "zqsd", "цфыв"]);
    }
}
